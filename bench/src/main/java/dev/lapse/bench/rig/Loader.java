package dev.lapse.bench.rig;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Fills a server as fast as it takes data. */
public final class Loader {
    private static final int BATCH = 10_000;

    private Loader() {}

    /** Sends the command once for each number from 0 up to {@code count}. */
    public static void load(Server server, int count, List<String> command) throws IOException {
        Template template = new Template(command);
        ByteBuffer output = ByteBuffer.allocateDirect(Math.min(BATCH, count) * template.length());
        try (SocketChannel channel = server.openChannel()) {
            Replies replies = new Replies(channel);
            for (int sent = 0; replies.count() < count; ) {
                // The next batch is made while the server works on the last, and sent once that is answered.
                int awaited = sent;
                output.clear();
                while (sent < count && output.hasRemaining()) {
                    template.put(output, sent++);
                }
                while (replies.count() < awaited) {
                    replies.read();
                }
                channel.write(output.flip());
            }
        }
    }
}
