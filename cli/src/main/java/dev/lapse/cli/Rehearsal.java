package dev.lapse.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.ServerThread;
import dev.lapse.cli.remote.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.UUID;

/**
 * Goes through a server's start, its first commands and a probe, so that the launcher can record the classes which those load. It
 * takes an empty folder for the server's files. The server is on loopback, behind a password that nobody else knows.
 */
final class Rehearsal {
    private static final String COMMANDS = """
            PING
            CLIENT SETINFO LIB-NAME rehearsal
            SET lock owner NX EX 30
            GET lock
            HSET hash field value
            INFO
            HELLO 3
            QUIT
            """;

    private Rehearsal() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        int port = Address.freeLoopback().port();
        String password = UUID.randomUUID().toString();
        List<String> settings =
                List.of("--port", String.valueOf(port), "--dir", arguments[0], "--requirepass", password);
        try (ServerThread server = ServeCommand.start(settings, Environment.NONE);
                Socket client = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            client.getOutputStream().write(("AUTH " + password + "\n" + COMMANDS).getBytes(UTF_8));
            client.getInputStream().readAllBytes();
            new PingCommand("redis://:" + password + "@127.0.0.1:" + port).call();
        }
    }
}
