package dev.lapse.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.ServerThread;
import dev.lapse.cli.remote.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * Goes through a server's start, its first commands, a replica's full sync and a probe, so that the launcher can record the classes which those load. Loading them from the jar would hold a new replica's clients up for 50 ms. It
 * takes an empty folder for the servers' files. They are on loopback, behind a password that nobody else knows.
 */
final class Rehearsal {
    private static final String COMMANDS = """
            PING
            CLIENT SETINFO LIB-NAME rehearsal
            SET lock owner NX EX 30
            GET lock
            HSET hash field value
            EVAL "return redis.call('XADD', KEYS[1], '*', 'job', ARGV[1])" 1 stream data
            RPUSH list job
            ZADD schedule 1 job
            SETRANGE large 20000000 x
            INFO
            HELLO 3
            QUIT
            """;

    /** The write gives {@code WAIT} something to wait for. */
    private static final String AWAIT_REPLICA = """
            DEL lock
            WAIT 1 10000
            QUIT
            """;

    private Rehearsal() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        String password = UUID.randomUUID().toString();
        try (ServerThread primary =
                start(Path.of(arguments[0], "primary"), password, "--repl-diskless-sync-delay", "0")) {
            send(primary, password, COMMANDS);
            new PingCommand("redis://:" + password + "@127.0.0.1:" + primary.port()).call();
            try (ServerThread replica = start(Path.of(arguments[0], "replica"), password, "--masterauth", password)) {
                send(replica, password, "REPLICAOF 127.0.0.1 " + primary.port() + "\nQUIT\n");
                send(primary, password, AWAIT_REPLICA);
            }
        }
    }

    private static ServerThread start(Path folder, String password, String directive, String value) throws IOException {
        String port = String.valueOf(Address.freeLoopback().port());
        String dir = Files.createDirectory(folder).toString();
        return ServeCommand.start(
                List.of("--port", port, "--dir", dir, "--requirepass", password, directive, value), Environment.NONE);
    }

    private static void send(ServerThread server, String password, String commands) throws IOException {
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            client.getOutputStream().write(("AUTH " + password + "\n" + commands).getBytes(UTF_8));
            client.getInputStream().readAllBytes();
        }
    }
}
