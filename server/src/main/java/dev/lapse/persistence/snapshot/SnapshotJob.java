package dev.lapse.persistence.snapshot;

import dev.lapse.bytes.Buffer;
import dev.lapse.config.Config;
import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Entry;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Slice;
import dev.lapse.keyspace.Snapshot;
import dev.lapse.rdb.RdbWriter;
import dev.lapse.value.ValueType;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/**
 * One snapshot, from its request to its outcome.
 *
 * <p>The walker rests while the pipe is full, but a write to a key that is not yet saved has to add that key at once.
 * If the disk is so slow that these pile up, the snapshot fails: neither do writers stall nor does memory run away.
 */
public final class SnapshotJob {
    private static final long MIN_QUEUE_LIMIT_BYTES = 64 << 20;
    private static final int RECORDS_PER_STEP = 16;

    private final Keyspace keyspace;
    private final SnapshotPipe pipe;
    private final SnapshotListener listener;
    private final Buffer buffer = new Buffer();
    private @Nullable Snapshot walk;
    private @Nullable RdbWriter writer;
    private boolean withIdleTimes;
    private long queueLimitBytes;
    private long largestRecordBytes;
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
        EvictionPolicy policy = config.get(ExpirySettings.MAXMEMORY_POLICY);
        withIdleTimes = policy == EvictionPolicy.ALLKEYS_LRU || policy == EvictionPolicy.VOLATILE_LRU;
        queueLimitBytes = Math.max(MIN_QUEUE_LIMIT_BYTES, keyspace.memory().usedBytes() / 10);
        RdbWriter records = new RdbWriter(
                buffer, keyspace.hasFieldDeadlines(), config.get(PersistenceSettings.RDBCOMPRESSION), this::drain);
        records.header();
        writer = records;
        walk = keyspace.startSnapshot(entry -> add(records, entry));
        return records;
    }

    void addSizes(RdbWriter records) {
        for (Database database : keyspace.databases().toList()) {
            long stored = database.counts().live() + database.counts().ghosts();
            if (stored > 0) {
                records.selectDb(database.index());
                records.dbSizes(stored, database.counts().reportedWithDeadline());
                totalKeys += stored;
            }
        }
    }

    /** Returns whether the pipe has had all that it will get. */
    boolean advance(Slice slice) {
        if (walk == null || writer == null) {
            return pipe.hasFailed();
        }
        while (!pipe.hasFailed() && !pipe.isFull()) {
            if (walk.advance(RECORDS_PER_STEP)) {
                writer.end();
                pipe.send(buffer);
                return true;
            }
            if (slice.isOver()) {
                break;
            }
        }
        if (pipe.hasFailed()) {
            walk.cancel();
        }
        return pipe.hasFailed();
    }

    private void add(RdbWriter records, Entry entry) {
        if (pipe.hasFailed() || !listener.includes(entry)) {
            return;
        }
        long startBytes = pipe.sentBytes();
        try {
            encode(records, entry);
        } catch (OutOfMemoryError e) {
            // The key may have come in the middle of a command, which must not suffer for it.
            pipe.fail(new IOException("there is not enough memory", e));
        }
        keys++;
        if (pipe.sentBytes() > startBytes) {
            largestRecordBytes = Math.max(largestRecordBytes, pipe.sentBytes() - startBytes);
            if (pipe.queuedBytes() > queueLimitBytes + largestRecordBytes) {
                pipe.fail(new IOException("the disk cannot keep up with the writes"));
            }
        }
    }

    private void encode(RdbWriter records, Entry entry) {
        records.selectDb(entry.database());
        records.deadline(entry.deadline());
        if (keyspace.recency().isByFrequency()) {
            records.frequency(keyspace.recency().frequency(entry.recency()));
        } else if (withIdleTimes) {
            records.idleSeconds(keyspace.recency().idleSeconds(entry.recency()));
        }
        if (entry.type() == ValueType.STRING) {
            records.key(entry.key(), entry.string());
        } else {
            records.key(entry.key(), entry.value());
        }
    }

    /** A little short of a chunk, so that the string which tips it over usually fits too. */
    private void drain() {
        if (buffer.length() >= SnapshotPipe.CHUNK_BYTES - SnapshotPipe.CHUNK_BYTES / 8) {
            pipe.send(buffer);
        }
    }
}
