package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;

/** Counts a connection's replies, which must be statuses, integers or strings of one line. */
final class Replies {
    private final SocketChannel channel;
    private final ByteBuffer input = ByteBuffer.allocateDirect(16 * 1024);
    private boolean atStart = true;
    /** In the header of a bulk string, whose one line is still to come. */
    private boolean inBulk;

    private int count;

    Replies(SocketChannel channel) {
        this.channel = channel;
    }

    int count() {
        return count;
    }

    void read() throws IOException {
        check(channel.read(input.clear()) >= 0, "the server closed the connection");
        for (int at = 0; at < input.position(); at++) {
            byte next = input.get(at);
            if (atStart && !inBulk && next != '+' && next != ':' && next != '$') {
                String rest =
                        StandardCharsets.UTF_8.decode(input.flip().position(at)).toString();
                throw new IllegalStateException(
                        "the server replied " + rest.lines().findFirst().orElse(""));
            }
            inBulk = atStart ? next == '$' && !inBulk : inBulk;
            atStart = next == '\n';
            count += atStart && !inBulk ? 1 : 0;
        }
    }
}
