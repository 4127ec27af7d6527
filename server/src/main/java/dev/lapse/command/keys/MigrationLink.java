package dev.lapse.command.keys;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import dev.lapse.loop.Host;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection to a target of {@code MIGRATE}, kept for a while so that moving keys one by one uses up no ports. */
final class MigrationLink implements Connection.Listener {
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int MAX_LINE_BYTES = 1024;

    private final Host host;
    private final Connection connection;
    private final Buffer line = new Buffer();
    private final Queue<String> replies = new ArrayDeque<>();
    private @Nullable Long selectedDatabase;
    private int unanswered;
    private long activeNanos;
    private boolean closed;

    MigrationLink(Host host, Endpoint target, boolean withTls) {
        this.host = host;
        this.connection = host.network().connect(target, withTls, this);
    }

    /** Waits for the answers, since after a refusal the keys would land in the wrong database. */
    void prepare(List<Bytes> credentials, long database, long timeoutMillis) {
        if (!credentials.isEmpty()) {
            List<Bytes> auth = new ArrayList<>(credentials);
            auth.add(0, Bytes.of("AUTH"));
            demand(auth, timeoutMillis);
        }
        if (selectedDatabase == null || selectedDatabase != database) {
            demand(List.of(Bytes.of("SELECT"), Bytes.of(database)), timeoutMillis);
            selectedDatabase = database;
        }
    }

    private void demand(List<Bytes> request, long timeoutMillis) {
        send(request);
        ErrorReply refusal = awaitReply(timeoutMillis);
        if (refusal != null) {
            throw refusal;
        }
    }

    void send(List<Bytes> request) {
        Buffer encoded = new Reply().bulks(request).buffer();
        unanswered++;
        connection.write(encoded.array(), 0, encoded.length());
    }

    /** Returns the target's refusal, or null if it agreed. Throws if it goes away, or is silent for this long. */
    @Nullable
    ErrorReply awaitReply(long timeoutMillis) {
        activeNanos = host.clock().nanos();
        while (replies.isEmpty()) {
            long unsentBytes = connection.pendingBytes();
            if (closed || TimeUnit.NANOSECONDS.toMillis(host.clock().nanos() - activeNanos) >= timeoutMillis) {
                close();
                throw new ErrorReply(
                        "IOERR error or timeout " + (unsentBytes > 0 ? "writing" : "reading") + " to target instance");
            }
            host.network().poll(POLL_NANOS);
            activeNanos = connection.pendingBytes() < unsentBytes ? host.clock().nanos() : activeNanos;
        }
        String reply = replies.remove();
        return reply.equals("+OK")
                ? null
                : new ErrorReply("ERR Target instance replied with error: " + reply.replaceFirst("^-", ""));
    }

    @Override
    public void received(ByteBuffer data) {
        while (data.hasRemaining() && !closed) {
            byte letter = data.get();
            if (unanswered == 0) {
                close();
            } else if (letter == '\n') {
                unanswered--;
                replies.add(line.view().toString().strip());
                line.truncate(0);
            } else if (line.length() < MAX_LINE_BYTES) {
                line.put(letter);
            }
        }
    }

    @Override
    public void closed(String reason) {
        closed = true;
    }

    /** One that a fault left with answers outstanding would give them to the next command. */
    boolean closeIfOutOfStep() {
        if (unanswered > 0 || !replies.isEmpty()) {
            close();
        }
        return closed;
    }

    boolean closeIfIdle() {
        if (host.clock().nanos() - activeNanos > IDLE_NANOS) {
            close();
        }
        return closed;
    }

    void close() {
        closed = true;
        connection.close();
    }
}
