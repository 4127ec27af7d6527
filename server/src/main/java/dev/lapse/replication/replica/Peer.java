package dev.lapse.replication.replica;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.AccessSettings;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import dev.lapse.replication.stream.Context;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection to the primary, with what has arrived on it and not been taken yet. */
final class Peer implements Connection.Listener {
    private static final int MAX_LINE_BYTES = 4096;
    private static final int READ_AHEAD_BYTES = 4 << 20;
    private static final RequestReader.Limits REPLY_LIMITS = new RequestReader.Limits(16, MAX_LINE_BYTES, "invalid");

    private final Context context;
    private final RequestReader input = new RequestReader();
    private final Connection connection;
    private @Nullable String closeReason;
    private long heardNanos;
    private boolean reading = true;

    Peer(Context context, PrimaryAddress address) {
        this.context = context;
        this.heardNanos = context.nanos();
        this.connection = context.engine()
                .host()
                .network()
                .connect(
                        new Endpoint(address.host(), address.port()),
                        context.engine().config().get(AccessSettings.TLS_REPLICATION),
                        this);
    }

    @Override
    public void received(ByteBuffer data) {
        heardNanos = context.nanos();
        input.append(data);
    }

    @Override
    public void closed(String reason) {
        closeReason = reason;
    }

    Connection connection() {
        return connection;
    }

    RequestReader input() {
        return input;
    }

    long heardNanos() {
        return heardNanos;
    }

    /** For a reader that has used up what it can: throws if no more is going to come. */
    void expectMore() throws IOException {
        if (closeReason != null) {
            throw new IOException(closeReason);
        }
        if (!reading) {
            heardNanos = context.nanos();
            setReading(true);
        }
        if (context.hasTimedOut(heardNanos)) {
            throw new IOException("it has been silent for longer than repl-timeout");
        }
    }

    /** For a reader that is behind: leaves the rest of the stream with the primary, whose limits then apply. */
    void pushBack() {
        setReading(input.unreadBytes() < READ_AHEAD_BYTES);
    }

    void send(String... words) {
        send(Arrays.stream(words).map(Bytes::of).toList());
    }

    /** Returns false, and sends nothing, if no password is set. */
    boolean sendCredentials() {
        Bytes password = context.setting(ReplicationSettings.MASTERAUTH);
        Bytes user = Bytes.of(context.setting(ReplicationSettings.MASTERUSER));
        if (!password.isEmpty()) {
            send(Stream.of(Bytes.of("AUTH"), user, password)
                    .filter(word -> !word.isEmpty())
                    .toList());
        }
        return !password.isEmpty();
    }

    /** A blank line shows that this end is alive, and promises nothing. */
    void sendKeepAlive() {
        connection.write(new byte[] {'\n'}, 0, 1);
    }

    /** The next line that is not blank, or null until it is whole. An array of strings comes as one, after a star. */
    @Nullable
    String readReply() throws IOException {
        String reply = "";
        while (reply != null && reply.isEmpty()) {
            input.compact();
            reply = input.unreadBytes() > 0 && unread().at(0) == '*' ? readArray() : readLine();
        }
        if (reply == null) {
            expectMore();
        }
        return reply;
    }

    Bytes unread() {
        return input.bytes(input.position(), input.position() + input.unreadBytes());
    }

    void skip(int count) {
        input.seek(input.position() + count);
    }

    void close() {
        connection.close();
    }

    private void setReading(boolean wanted) {
        if (reading != wanted) {
            reading = wanted;
            connection.setReading(wanted);
        }
    }

    private void send(List<Bytes> words) {
        Buffer encoded = new Reply().bulks(words).buffer();
        connection.write(encoded.array(), 0, encoded.length());
    }

    private @Nullable String readLine() throws IOException {
        Bytes unread = unread();
        for (int end = 0; end < unread.length(); end++) {
            if (unread.at(end) == '\n') {
                skip(end + 1);
                return unread.slice(0, end).toString().strip();
            }
            if (end == MAX_LINE_BYTES) {
                throw new IOException("it does not speak the Redis protocol");
            }
        }
        return null;
    }

    private @Nullable String readArray() throws IOException {
        Request words = new Request();
        try {
            return input.next(words, REPLY_LIMITS)
                    ? "*"
                            + String.join(
                                    " ",
                                    words.words().stream().map(Bytes::toString).toList())
                    : null;
        } catch (ProtocolException e) {
            throw new IOException("it does not speak the Redis protocol", e);
        }
    }
}
