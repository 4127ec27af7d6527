package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Takes and releases locks over RESP, on many connections from one thread, and checks every reply. */
final class LockCycles {
    static final String KEY = "job:" + Template.NUMBER;
    static final String OWNER = "worker-0123456789";
    static final int LEASE_SECONDS = 3600;

    private static final String RELEASE =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";
    private static final ByteBuffer TAKEN = US_ASCII.encode("+OK\r\n");
    private static final ByteBuffer RELEASED = US_ASCII.encode(":1\r\n");
    private static final long PATIENCE_MILLIS = 30_000;

    private final Template take = new Template(List.of("SET", KEY, OWNER, "NX", "EX", String.valueOf(LEASE_SECONDS)));
    private final Template release;
    private final ByteBuffer output = ByteBuffer.allocateDirect(256);
    private final Server server;
    private final Laps laps;
    private int callers;

    LockCycles(Server server, Laps laps) {
        this.server = server;
        this.laps = laps;
        release = new Template(List.of("EVALSHA", server.client().scriptLoad(RELEASE), "1", KEY, OWNER));
    }

    void run(int connections) throws IOException {
        try (Selector selector = Selector.open()) {
            for (; callers < connections; callers++) {
                Caller caller = new Caller(server.openChannel(), callers);
                caller.channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, caller);
                caller.begin();
            }
            while (callers > 0) {
                check(selector.select(LockCycles::read, PATIENCE_MILLIS) > 0, "the server stopped answering");
            }
        }
    }

    private static void read(SelectionKey ready) {
        try {
            ((Caller) ready.attachment()).read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Caller {
        private final SocketChannel channel;
        private final int lock;
        private final ByteBuffer input = ByteBuffer.allocate(256);
        private boolean holds;
        private long beganNanos;

        Caller(SocketChannel channel, int lock) {
            this.channel = channel;
            this.lock = lock;
        }

        void begin() throws IOException {
            beganNanos = System.nanoTime();
            send(take);
        }

        void read() throws IOException {
            check(channel.read(input) >= 0, "the server closed the connection");
            if (input.hasRemaining() && input.get(input.position() - 1) != '\n') {
                return;
            }
            if (!input.flip().equals(holds ? RELEASED : TAKEN)) {
                throw new IllegalStateException("the server replied " + US_ASCII.decode(input));
            }
            input.clear();
            holds = !holds;
            if (holds) {
                send(release);
            } else if (laps.end(beganNanos)) {
                begin();
            } else {
                channel.close();
                callers--;
            }
        }

        private void send(Template command) throws IOException {
            command.put(output.clear(), lock);
            check(channel.write(output.flip()) == command.length(), "the socket took only part of a request");
        }
    }
}
