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
import org.HdrHistogram.Histogram;

/**
 * Sends requests on a fixed schedule, whether or not earlier ones were answered.
 *
 * <p>A request is timed from when it was due, so a stall counts against every request that it held up. Request
 * {@code n} goes to connection {@code n % CONNECTIONS}, and so a reply's place on its connection tells when it was due:
 * nothing is kept or allocated for a request. One thread does it all and polls, since no sleep is short enough.
 */
public final class OpenLoop implements AutoCloseable {
    private static final int CONNECTIONS = 50;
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
    public static Histogram run(Server server, List<String> command, int[] numbers, double perSecond)
            throws IOException {
        try (OpenLoop loop = new OpenLoop(perSecond)) {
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
        ByteBuffer output = ByteBuffer.allocateDirect(template.length());
        startNanos = System.nanoTime();
        for (int request = 0; request < numbers.length; request++) {
            // Replies are taken once in each pass over the connections even when requests are overdue.
            if (request % CONNECTIONS == 0) {
                poll(request);
            }
            while (nanosSinceDue(request) < 0) {
                poll(request);
            }
            template.put(output.clear(), numbers[request]);
            SocketChannel channel = channels.get(request % CONNECTIONS);
            channel.write(output.flip());
            while (output.hasRemaining()) {
                poll(request);
                channel.write(output);
            }
        }
        while (latencyNanos.getTotalCount() < numbers.length) {
            poll(numbers.length);
        }
    }

    private void poll(int nextRequest) throws IOException {
        check(nanosSinceDue(nextRequest) < PATIENCE_NANOS, "the server fell a minute behind");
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
