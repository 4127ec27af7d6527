package dev.lapse.persistence.snapshot;

import dev.lapse.config.Config;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Snapshot;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.loop.TimeSlice;
import dev.lapse.rdb.Dialect;
import dev.lapse.rdb.RdbWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One snapshot, from its request to its outcome.
 * <p>The walker rests while the pipe is full, but a write to a small key that is not yet saved has to add that key at
 * once. If these pile up, writes wait for the disk. The snapshot fails only if the disk then takes nothing for seconds.
 */
public final class SnapshotJob {
    private static final long MIN_QUEUE_LIMIT_BYTES = 64 << 20;
    private static final int RECORDS_PER_STEP = 16;
    private static final long MAX_STANDSTILL_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Keyspace keyspace;
    private final SnapshotPipe pipe;
    private final SnapshotListener listener;
    private @Nullable Snapshot walk;
    private @Nullable KeyEncoder encoder;
    private long queueLimitBytes = MIN_QUEUE_LIMIT_BYTES;
    private long writtenBytes;
    private long progressNanos;
    private long keys;
    private long totalKeys;

    SnapshotJob(Keyspace keyspace, SnapshotPipe pipe, SnapshotListener listener) {
        this.keyspace = keyspace;
        this.pipe = pipe;
        this.listener = listener;
    }

    /** The listener hears of it later, as a failure with an {@link InterruptedIOException}. */
    public void cancel() {
        pipe.fail(new InterruptedIOException("the snapshot was cancelled"));
    }

    public boolean hasStarted() {
        return walk != null;
    }

    long savedKeys() {
        return keys;
    }

    long totalKeys() {
        return totalKeys;
    }

    SnapshotPipe pipe() {
        return pipe;
    }

    SnapshotListener listener() {
        return listener;
    }

    /** Returns the writer, for the records that go ahead of the keys. */
    RdbWriter start(Config config) {
        Dialect dialect = keyspace.hasFieldDeadlines() ? listener.dialectOfFieldDeadlines() : Dialect.PORTABLE;
        KeyEncoder started = new KeyEncoder(keyspace, config, pipe, dialect);
        queueLimitBytes = Math.max(MIN_QUEUE_LIMIT_BYTES, keyspace.memory().usedBytes() / 10);
        started.records.header();
        encoder = started;
        Consumer<Entry> sink = entry -> {
            if (!pipe.hasFailed() && listener.includes(entry)) {
                started.add(entry);
                keys++;
            }
        };
        walk = listener.wantsOnlyLeavingKeys()
                ? keyspace.startSnapshotOfLeavingKeys(sink)
                : keyspace.startSnapshot(sink);
        return started.records;
    }

    boolean isBackedUp() {
        return pipe.queuedBytes() > queueLimitBytes && !pipe.hasFailed();
    }

    /** Fails the snapshot if it holds writes up and the disk stands still. */
    void checkProgress(boolean holdsWritesUp, long nowNanos) {
        long written = pipe.sentBytes() - pipe.queuedBytes();
        if (!holdsWritesUp || written != writtenBytes) {
            writtenBytes = written;
            progressNanos = nowNanos;
        } else if (nowNanos - progressNanos > MAX_STANDSTILL_NANOS) {
            pipe.fail(new IOException("the disk cannot keep up with the writes"));
        }
    }

    void addSizes(RdbWriter records) {
        for (Database database : keyspace.databases().toList()) {
            long stored = database.counts().stored();
            if (stored > 0) {
                records.selectDb(database.index());
                records.dbSizes(stored, database.counts().reportedWithDeadline());
                totalKeys += stored;
            }
        }
    }

    /** Returns whether the pipe has had all that it will get. */
    boolean advance(TimeSlice slice) {
        if (walk == null || encoder == null) {
            return pipe.hasFailed();
        }
        while (!pipe.hasFailed() && !pipe.isFull()) {
            if (encoder.hasFrozenKeys()) {
                encoder.advance();
            } else if (walk.advance(RECORDS_PER_STEP) && !encoder.hasFrozenKeys()) {
                encoder.finish();
                return true;
            }
            if (slice.isOver()) {
                break;
            }
        }
        if (pipe.hasFailed()) {
            walk.cancel();
            encoder.abandon();
            return true;
        }
        return false;
    }
}
