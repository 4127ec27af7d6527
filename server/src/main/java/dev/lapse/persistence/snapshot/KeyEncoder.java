package dev.lapse.persistence.snapshot;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.rdb.Dialect;
import dev.lapse.rdb.RdbWriter;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Turns the keys that a snapshot captures into records, without holding anyone up for a large one.
 *
 * <p>A small key is encoded at once. A large one is only frozen, and {@link #advance()} encodes it a little at a time,
 * while its chunks are copied on write. The format needs a value in one piece, so small keys that are captured in the
 * middle of one go to the pipe's spill.
 */
final class KeyEncoder {
    private static final int MAX_AT_ONCE_BYTES = 64 * 1024;
    private static final int BYTES_PER_STEP = 8 * 1024;
    private static final int ELEMENTS_PER_STEP = 64;

    /** A little short of a chunk, so that the record which tips it over usually fits too. */
    private static final int SEND_BYTES = SnapshotPipe.CHUNK_BYTES - SnapshotPipe.CHUNK_BYTES / 8;

    private record FrozenKey(int database, Bytes key, long deadline, int recency, Value value) {}

    /** For the records that go ahead of the keys. */
    final RdbWriter records;

    private final SnapshotPipe pipe;
    private final Recency recency;
    private final boolean withIdleTimes;
    private final Buffer buffer = new Buffer();
    private final Buffer spillBuffer = new Buffer();
    private final RdbWriter spillRecords;
    private final Queue<FrozenKey> frozen = new ArrayDeque<>();

    /** Whether the first of the frozen keys is partly written. */
    private boolean withinValue;

    KeyEncoder(Keyspace keyspace, Config config, SnapshotPipe pipe, Dialect dialect) {
        EvictionPolicy policy = config.get(ExpirySettings.MAXMEMORY_POLICY);
        boolean compressing = config.get(PersistenceSettings.RDBCOMPRESSION);
        this.pipe = pipe;
        this.recency = keyspace.recency();
        this.withIdleTimes = policy == EvictionPolicy.ALLKEYS_LRU || policy == EvictionPolicy.VOLATILE_LRU;
        this.records = new RdbWriter(buffer, dialect, compressing);
        this.spillRecords = new RdbWriter(spillBuffer, dialect, compressing);
    }

    /** The key may come in the middle of a command, just before that changes it. */
    void add(Entry entry) {
        if (entry.isLarge() && (entry.bytes() > MAX_AT_ONCE_BYTES || withinValue || pipe.isFull())) {
            Value value = entry.value().copy(Chunks::freeze);
            frozen.add(new FrozenKey(entry.database(), entry.key().copy(), entry.deadline(), entry.recency(), value));
            return;
        }
        RdbWriter writer = withinValue ? spillRecords : records;
        writeHead(writer, entry.database(), entry.deadline(), entry.recency());
        if (entry.type() == ValueType.STRING) {
            writer.key(entry.key(), entry.string());
        } else {
            writer.key(entry.key(), entry.value());
        }
        sendIfFull();
    }

    boolean hasFrozenKeys() {
        return !frozen.isEmpty();
    }

    /** Encodes a little of the first frozen key. */
    void advance() {
        FrozenKey first = frozen.element();
        int endBytes = buffer.length() + BYTES_PER_STEP;
        if (!withinValue) {
            writeHead(records, first.database, first.deadline, first.recency);
            records.beginKey(first.key, first.value);
            withinValue = true;
        }
        for (int left = ELEMENTS_PER_STEP; left > 0 && withinValue && buffer.length() < endBytes; left--) {
            withinValue = records.advance();
        }
        if (!withinValue) {
            frozen.remove().value.forEachChunks(Chunks::release);
        }
        sendIfFull();
    }

    /** Ends the snapshot, once no frozen key is left. */
    void finish() {
        pipe.send(buffer);
        pipe.spill(spillBuffer);
        pipe.appendSpill();
        records.end();
        pipe.send(buffer);
    }

    void abandon() {
        frozen.forEach(key -> key.value.forEachChunks(Chunks::release));
        frozen.clear();
    }

    private void writeHead(RdbWriter writer, int database, long deadline, int recencyOfKey) {
        writer.selectDb(database);
        writer.deadline(deadline);
        if (recency.isByFrequency()) {
            writer.frequency(recency.frequency(recencyOfKey));
        } else if (withIdleTimes) {
            writer.idleSeconds(recency.idleSeconds(recencyOfKey));
        }
    }

    private void sendIfFull() {
        if (buffer.length() >= SEND_BYTES) {
            pipe.send(buffer);
        }
        if (spillBuffer.length() >= SEND_BYTES) {
            pipe.spill(spillBuffer);
        }
    }
}
