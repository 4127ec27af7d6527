package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * Sends requests on a fixed schedule, whether or not earlier ones were answered.
 *
 * <p>A request is timed from when it was due, so a stall counts against every request that it held up. Request
 * {@code n} goes to connection {@code n % CONNECTIONS}, and so a reply's place on its connection tells when it was due:
 * nothing is kept or allocated for a request. One thread does it all and polls, since no sleep is short enough. When
 * it has fallen behind, a connection's overdue requests go in one write, or it might never catch up.
 */
public final class OpenLoop implements AutoCloseable {
    private static final int CONNECTIONS = 50;
    private static final int MAX_REQUESTS_PER_WRITE = 64;
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Selector selector = Selector.open();
    private final List<SocketChannel> channels = new ArrayList<>();
    private final Histogram latencyNanos = new Histogram(10 * PATIENCE_NANOS, 3);
    private final Consumer<SelectionKey> receiver = this::receive;
    private final double intervalNanos;
    private long startNanos;

    private record Lane(int index, Replies replies) {}

    private OpenLoop(double perSecond) throws IOException {
        intervalNanos = 1e9 / perSecond;
    }

    /** Sends the command once for each number, and returns the latencies in nanoseconds. */
    @SuppressWarnings("try") // The core is its own for as long as that is open.
    public static Histogram run(Server server, List<String> command, int[] numbers, double perSecond)
            throws IOException {
        try (OwnCore core = new OwnCore(server.pid());
                OpenLoop loop = new OpenLoop(perSecond)) {
            loop.connect(server);
            loop.send(new Template(command), numbers);
            return loop.latencyNanos;
        }
    }

    private void connect(Server server) throws IOException {
        long connectionsBefore = server.number("stats", "total_connections_received");
        for (int index = 0; index < CONNECTIONS; index++) {
            SocketChannel channel = server.openChannel();
            channels.add(channel);
            channel.configureBlocking(false)
                    .register(selector, SelectionKey.OP_READ, new Lane(index, new Replies(channel)));
        }
        Checks.await(
                "the connections",
                () -> server.number("stats", "total_connections_received") >= connectionsBefore + CONNECTIONS);
    }

    private void send(Template template, int[] numbers) throws IOException {
        ByteBuffer output = ByteBuffer.allocateDirect(MAX_REQUESTS_PER_WRITE * template.length());
        int[] next = IntStream.range(0, CONNECTIONS).toArray();
        startNanos = System.nanoTime();
        while (latencyNanos.getTotalCount() < numbers.length) {
            poll(numbers.length);
            int lane = longestWaiting(next);
            output.clear();
            for (; output.hasRemaining() && isDue(next[lane], numbers.length); next[lane] += CONNECTIONS) {
                template.put(output, numbers[next[lane]]);
            }
            output.flip();
            while (output.hasRemaining()) {
                if (channels.get(lane).write(output) == 0) {
                    poll(numbers.length);
                }
            }
        }
    }

    private static int longestWaiting(int[] next) {
        int lane = 0;
        for (int other = 1; other < next.length; other++) {
            lane = next[other] < next[lane] ? other : lane;
        }
        return lane;
    }

    private boolean isDue(int request, int requests) {
        return request < requests && nanosSinceDue(request) >= 0;
    }

    private void poll(int requests) throws IOException {
        check(nanosSinceDue(requests) < PATIENCE_NANOS, "the server fell a minute behind");
        selector.selectNow(receiver);
    }

    private void receive(SelectionKey key) {
        Lane lane = (Lane) key.attachment();
        int first = lane.replies().count();
        try {
            lane.replies().read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (int reply = first; reply < lane.replies().count(); reply++) {
            latencyNanos.recordValue(nanosSinceDue(reply * CONNECTIONS + lane.index()));
        }
    }

    private long nanosSinceDue(int request) {
        return System.nanoTime() - startNanos - (long) (request * intervalNanos);
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (SocketChannel channel : channels) {
            channel.close();
        }
    }
}
