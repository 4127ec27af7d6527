package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.Insider;
import dev.lapse.ServerThread;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SkippingClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/** A real server with its {@code http-port} open on loopback, and a client of it. */
final class Served implements AutoCloseable {
    final SkippingClock clock;
    final int httpPort;
    final ServerThread server;
    final Jedis client;

    Served(String... options) {
        this(new SkippingClock(), Programs.freePort(), options);
    }

    Served(SkippingClock clock, int httpPort, String... options) {
        this.clock = clock;
        this.httpPort = httpPort;
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(List.of("--http-port", String.valueOf(httpPort), "--enable-debug-command", "local"));
        server = ServerThread.embedded(clock, arguments);
        client = new Jedis("127.0.0.1", server.port(), 30_000);
    }

    /** Holds the state that a real load passes through too quickly to look at. */
    void setLoading(boolean loading) {
        Insider.tell(
                server, node -> node.engine().obstacles().set(Obstacle.LOADING, loading ? "LOADING for now" : null));
    }

    String address() {
        return "http://127.0.0.1:" + httpPort + "/";
    }

    Socket connect() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), httpPort);
        socket.setSoTimeout(30_000);
        return socket;
    }

    /** Sends the text, and returns all that comes back before the server closes the connection. */
    String exchange(String request) throws IOException {
        try (Socket socket = connect()) {
            return exchange(socket, request);
        }
    }

    static String exchange(Socket socket, String request) throws IOException {
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    @Override
    public void close() {
        client.close();
        server.close();
    }
}
