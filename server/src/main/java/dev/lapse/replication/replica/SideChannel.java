package dev.lapse.replication.replica;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A second connection to the primary, for questions: the link itself carries no answers. */
final class SideChannel {
    private static final Logger LOG = LoggerFactory.getLogger(SideChannel.class);
    private static final Pattern TURNED_AWAY = Pattern.compile("-(NOAUTH|ERR max number).*");
    private static final Pattern BULK_HEADER = Pattern.compile("\\$\\d{1,6}");
    private static final int NO_BULK = -1;

    private final Context context;
    private final PrimaryAddress address;
    private final Queue<Consumer<String>> awaited = new ArrayDeque<>();
    private @Nullable Peer peer;
    private boolean loggingIn;
    private int bulkBytes = NO_BULK;

    SideChannel(Context context, PrimaryAddress address) {
        this.context = context;
        this.address = address;
    }

    boolean isIdle() {
        return awaited.isEmpty();
    }

    /** The answer is spelled as by {@link Peer#readReply}, and a bulk string follows a dollar. It may never come. */
    void ask(Consumer<String> answer, String... command) {
        if (peer == null) {
            peer = new Peer(context, address);
            loggingIn = peer.sendCredentials();
        }
        peer.send(command);
        awaited.add(answer);
    }

    /** Hands over the answers that have come. If the primary turned the connection away, returns its error. */
    @Nullable
    String readAnswers() {
        try {
            while (peer != null && !isIdle()) {
                String reply = read(peer);
                if (reply == null) {
                    return null;
                }
                if (TURNED_AWAY.matcher(reply).matches() || (loggingIn && !reply.startsWith("+"))) {
                    close();
                    return reply;
                }
                if (!loggingIn) {
                    awaited.remove().accept(reply);
                }
                loggingIn = false;
            }
        } catch (IOException e) {
            LOG.debug("Cannot put questions to the primary: {}", e.getMessage());
            close();
        }
        return null;
    }

    void close() {
        if (peer != null) {
            peer.close();
            peer = null;
            awaited.clear();
            bulkBytes = NO_BULK;
        }
    }

    private @Nullable String read(Peer primary) throws IOException {
        if (bulkBytes == NO_BULK) {
            String line = primary.readReply();
            if (line == null || !BULK_HEADER.matcher(line).matches()) {
                return line;
            }
            bulkBytes = Integer.parseInt(line.substring(1));
        }
        if (primary.unread().length() < bulkBytes) {
            primary.expectMore();
            return null;
        }
        String bulk = "$" + primary.unread().slice(0, bulkBytes);
        primary.skip(bulkBytes);
        bulkBytes = NO_BULK;
        return bulk;
    }
}
