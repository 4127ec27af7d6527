package dev.lapse.replication.primary;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.client.Client;
import dev.lapse.host.Connection;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.replication.stream.Backlog;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connected replica, as its primary sees it. It owns no copy of the stream, only a place in the shared backlog, and
 * is handed bytes no faster than its connection takes them.
 */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final int WINDOW_BYTES = 256 * 1024;
    private static final int PIECE_BYTES = 64 * 1024;
    private static final int SNAPSHOT_PIECES_PER_TURN = 16;

    /** More than clients can add in a turn, or a replica would fall behind however fast it reads. */
    private static final int STREAM_PIECES_PER_TURN = 256;

    private static final long NOWHERE = Long.MAX_VALUE;

    private enum State {
        AWAITING_SNAPSHOT("wait_bgsave"),
        RECEIVING_SNAPSHOT("send_bulk"),
        ONLINE("online");

        final String spelling;

        State(String spelling) {
            this.spelling = spelling;
        }
    }

    private final Context context;
    private final Client client;
    private final Connection connection;
    private final ReplicaOptions options;
    private State state = State.AWAITING_SNAPSHOT;
    private InputStream snapshot = InputStream.nullInputStream();
    private @Nullable FullSync sync;

    /** A client whose own command is running stays open until that ends, and must get no more of the stream. */
    private boolean dropped;

    private long sentOffset = NOWHERE;
    private long acknowledgedOffset = -1;
    private long durableOffset = -1;
    private long acknowledgedNanos;
    private long progressNanos;

    Replica(Context context, Client client) {
        this.context = context;
        this.client = client;
        this.connection = Objects.requireNonNull(client.connection());
        this.options = ReplicaOptions.of(client);
        this.acknowledgedNanos = context.nanos();
    }

    /** Where it listens for its own clients. */
    public PrimaryAddress address() {
        String host = options.host == null ? connection.remote().host() : options.host;
        return new PrimaryAddress(host, options.port);
    }

    public boolean isOnline() {
        return state == State.ONLINE;
    }

    public long acknowledgedOffset() {
        return Math.max(0, acknowledgedOffset);
    }

    boolean hasAcknowledged(long offset) {
        return isOnline() && acknowledgedOffset >= offset;
    }

    public long lagSeconds() {
        return isOnline() ? context.secondsSince(acknowledgedNanos) : 0;
    }

    boolean isDurableAt(long offset) {
        return isOnline() && durableOffset >= offset;
    }

    boolean acknowledges() {
        return isOnline() && !options.withoutOffsets;
    }

    boolean isClosed() {
        return dropped || client.isClosed();
    }

    /** The backlog has to keep everything from here on. */
    long neededOffset() {
        return sentOffset;
    }

    void acknowledge(long offset, long syncedOffset) {
        acknowledgedOffset = Math.max(acknowledgedOffset, offset);
        durableOffset = Math.max(durableOffset, syncedOffset);
        acknowledgedNanos = context.nanos();
    }

    void resumeFrom(long offset) {
        say(options.learnsNewIds ? "+CONTINUE " + context.history().id() + "\r\n" : "+CONTINUE\r\n");
        sentOffset = offset;
        goOnline();
    }

    void await(FullSync awaited) {
        sync = awaited;
        awaited.add(this);
    }

    void snapshotStarted(ReplicationPosition position) {
        if (!options.withoutOffsets) {
            say("+FULLRESYNC " + position.id() + " " + position.offset() + "\r\n");
        }
        sentOffset = options.snapshotOnly ? NOWHERE : position.offset();
    }

    void snapshotReady(InputStream content, long bytes) {
        say("$" + bytes + "\r\n");
        snapshot = content;
        state = State.RECEIVING_SNAPSHOT;
        progressNanos = context.nanos();
    }

    /** Once a second. */
    void tick() {
        boolean timedOut = switch (state) {
            case AWAITING_SNAPSHOT -> false;
            case RECEIVING_SNAPSHOT -> context.hasTimedOut(progressNanos);
            // While it loads, it sends blank lines in place of acknowledgements.
            case ONLINE -> acknowledges() && context.hasTimedOut(client.session().activeNanos);
        };
        if (timedOut) {
            drop("it has given no sign of life for longer than repl-timeout");
        } else if (state == State.AWAITING_SNAPSHOT) {
            say("\n");
        }
    }

    /** Sends what the connection has room for. Returns whether it stopped short only to give others their turn. */
    boolean feed() {
        if (!context.engine().commitPoint().flush(client)) {
            return false;
        }
        int allowed = isOnline() ? STREAM_PIECES_PER_TURN : SNAPSHOT_PIECES_PER_TURN;
        int pieces = 0;
        while (pieces < allowed && !isClosed() && connection.pendingBytes() < WINDOW_BYTES && sendPiece()) {
            pieces++;
        }
        long keptAnyway = context.setting(ReplicationSettings.REPL_BACKLOG_SIZE);
        long unsent = Math.max(0, context.history().offset() - sentOffset);
        client.outbox().heldStreamBytes = Math.max(0, unsent - keptAnyway);
        if (client.outbox().heldStreamBytes > 0 && !isClosed()) {
            context.engine().clients().enforceOutputLimit(client);
        }
        return pieces == allowed;
    }

    void drop(String reason) {
        if (!isClosed()) {
            LOG.warn("Dropping the replica at {}: {}", this, reason);
            dropped = true;
            client.close();
        }
    }

    void leaveSync() {
        try {
            snapshot.close();
        } catch (IOException e) {
            LOG.warn("Cannot close the snapshot for the replica at {}: {}", this, e.toString());
        }
        snapshot = InputStream.nullInputStream();
        if (sync != null) {
            sync.remove(this);
            sync = null;
        }
    }

    /** Exactly Redis 7.0's fields: Lettuce overlooks a line that has an underscore in a name. */
    public static String line(PrimaryAddress address, String state, long offset, long lagSeconds) {
        return "ip=" + address.host() + ",port=" + address.port() + ",state=" + state + ",offset=" + offset + ",lag="
                + lagSeconds;
    }

    String describe() {
        return line(address(), state.spelling, acknowledgedOffset(), lagSeconds());
    }

    @Override
    public String toString() {
        return address().toString();
    }

    private boolean sendPiece() {
        if (state == State.RECEIVING_SNAPSHOT) {
            return sendSnapshotPiece();
        }
        Backlog backlog = context.history().backlog();
        if (state != State.ONLINE || sentOffset >= backlog.end()) {
            return false;
        }
        Bytes piece = backlog.read(sentOffset);
        send(piece);
        sentOffset += piece.length();
        return true;
    }

    private boolean sendSnapshotPiece() {
        try {
            byte[] piece = snapshot.readNBytes(PIECE_BYTES);
            send(Bytes.wrap(piece));
            progressNanos = context.nanos();
            if (piece.length < PIECE_BYTES) {
                leaveSync();
                goOnline();
            }
        } catch (IOException e) {
            drop("its snapshot cannot be read: " + e);
        }
        return true;
    }

    private void goOnline() {
        state = State.ONLINE;
        acknowledgedNanos = context.nanos();
        client.session().activeNanos = acknowledgedNanos;
        if (options.snapshotOnly) {
            client.finish();
        }
    }

    /** Through the client's reply buffer, so that it follows the answers to the handshake. */
    private void say(String line) {
        client.reply().buffer().put(line);
    }

    private void send(Bytes bytes) {
        connection.write(bytes.array(), bytes.offset(), bytes.length());
        context.stats().outputBytes += bytes.length();
    }
}
