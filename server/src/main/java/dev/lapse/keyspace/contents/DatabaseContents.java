package dev.lapse.keyspace.contents;

import static dev.lapse.store.RecordStore.NEVER;
import static dev.lapse.store.RecordStore.NONE;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.Memory;
import dev.lapse.store.RecordStore;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.string.StringValue;
import java.util.function.IntConsumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The contents of one database: it turns values into records and back, and applies no rule of expiry. Flushing or
 * swapping a {@link Database} replaces them whole.
 *
 * <p>Every write passes {@link #beforeWrite}, which is what lets a snapshot be taken without a fork, and a
 * script be taken back.
 */
public final class DatabaseContents {
    public final RecordStore<Value> store;
    public final PerishableKeys perishables = new PerishableKeys();

    private final ChunkPool pool;
    private final Savepoint savepoint;

    /** Takes a record that the running snapshot has not had yet. */
    private @Nullable IntConsumer capture;

    private @Nullable IntConsumer moveWatcher;

    private boolean discarded;

    public DatabaseContents(Memory memory, Savepoint savepoint) {
        this.store = new RecordStore<>(memory);
        this.pool = memory.chunks();
        this.savepoint = savepoint;
    }

    public ValueType<?> type(int ref) {
        return ValueType.ofCode(store.type(ref));
    }

    public boolean isLocal(int ref) {
        return (store.kind(ref) & RecordStore.LOCAL) != 0;
    }

    public long ownDeadline(int ref, Bytes key) {
        PerishableKeys.Item item = perishables.isEmpty() ? null : perishables.get(key);
        return item == null ? store.deadline(ref) : item.keyDeadline();
    }

    public Bytes string(int ref) {
        return store.isLarge(ref) ? ((StringValue) store.largeValue(ref)).read() : store.payload(ref);
    }

    public Value value(int ref) {
        if (store.isLarge(ref)) {
            return store.largeValue(ref);
        }
        byte[] packed = new byte[store.payloadLength(ref)];
        store.copyPayload(ref, packed, 0);
        return type(ref).unpack(pool, packed);
    }

    public int putString(int old, Bytes key, Bytes value, long deadline, int marks, int recency) {
        if (value.length() > StringValue.MAX_INLINE_BYTES) {
            return put(old, key, StringValue.of(pool, value), deadline, marks, recency);
        }
        beforeWrite(old, key);
        int ref = store.put(old, key, ValueType.STRING.code() | marks, recency, deadline, value);
        perishables.remove(key);
        return ref;
    }

    public int put(int old, Bytes key, Value value, long deadline, int marks, int recency) {
        beforeWrite(old, key);
        int kind = ValueType.of(value).code() | marks;
        if (value instanceof HashValue hash && hash.firstDeadline() != NEVER) {
            return putPerishable(old, key, hash, deadline, kind, recency);
        }
        Bytes packed = value.packed();
        int ref = packed == null
                ? store.putLarge(old, key, kind, recency, deadline, value, value.memoryBytes())
                : store.put(old, key, kind, recency, deadline, packed);
        perishables.remove(key);
        return ref;
    }

    /** Accounts for an edit in place that leaves the record as it is. Returns false if it needs a {@link #put}. */
    public boolean noteEdit(int ref, Value value, int marks) {
        boolean staysPlain = marks == 0
                && perishables.isEmpty()
                && value.packed() == null
                && !(value instanceof HashValue hash && hash.firstDeadline() != NEVER);
        return staysPlain && store.reweigh(ref, value, value.memoryBytes());
    }

    public int setDeadline(int ref, Bytes key, long deadline, int marks) {
        if (store.isLarge(ref)) {
            return put(ref, key, store.largeValue(ref), deadline, marks, store.recency(ref));
        }
        beforeWrite(ref, key);
        return store.put(ref, key, store.type(ref) | marks, store.recency(ref), deadline, store.payload(ref));
    }

    public void remove(int ref, Bytes key) {
        beforeWrite(ref, key);
        perishables.remove(key);
        store.remove(ref, key);
    }

    /** Moves a record to other contents, in place of any that they have for its key, and returns its ref there. */
    public int moveTo(DatabaseContents other, int ref, Bytes key, LongUnaryOperator newDeadline) {
        int old = other.store.find(key);
        long deadline = newDeadline.applyAsLong(ownDeadline(ref, key));
        int recency = store.recency(ref);
        if (!store.isLarge(ref)) {
            other.beforeWrite(old, key);
            int moved = other.store.put(old, key, store.type(ref), recency, deadline, store.payload(ref));
            remove(ref, key);
            return moved;
        }
        // A large value has one owner at a time.
        Value value = store.largeValue(ref);
        remove(ref, key);
        if (value instanceof HashValue hash && hash.firstDeadline() != NEVER) {
            hash.changeDeadlines(newDeadline);
        }
        return other.put(old, key, value, deadline, 0, recency);
    }

    /** No deadline of a key or field is earlier, and this is exact if it is before {@code limit}. */
    public long earliestDeadlineUpTo(long limit) {
        KeyCounters counters = store.counters();
        if (counters.earliestBound(false) < limit) {
            counters.first(false);
        }
        PerishableKeys.Item hash = perishables.first(false);
        return Math.min(
                Math.min(limit, counters.earliestBound(false)), hash == null ? NEVER : hash.firstFieldDeadline());
    }

    /** Call it also before a large value is changed in place. */
    public void beforeWrite(int ref, Bytes key) {
        beforeMove(ref);
        savepoint.remember(this, ref, key);
    }

    /** A record that moved would slip past the snapshot's walker, so the snapshot gets it first. */
    public boolean compact(int limit, boolean urgent) {
        return (urgent || capture == null) && store.compact(limit, urgent, this::beforeMove);
    }

    /** For another walker in memory order: it hears of each record that may be about to move. */
    public void watchMoves(@Nullable IntConsumer watcher) {
        moveWatcher = watcher;
    }

    public void offerToSnapshot(int ref) {
        if (capture != null && ref != NONE && store.stamp(ref)) {
            capture.accept(ref);
        }
    }

    public void beginCapture(IntConsumer capture) {
        this.capture = capture;
        store.unstampAll();
    }

    public void endCapture() {
        capture = null;
        if (discarded) {
            store.release();
        }
    }

    /** Gives the memory back, once a snapshot that needs it is through. */
    public void discard() {
        discarded = true;
        store.flush();
        if (capture == null) {
            store.release();
        }
    }

    private void beforeMove(int ref) {
        offerToSnapshot(ref);
        if (moveWatcher != null && ref != NONE) {
            moveWatcher.accept(ref);
        }
    }

    private int putPerishable(int old, Bytes key, HashValue value, long deadline, int kind, int recency) {
        long effective = Math.min(deadline, value.lastDeadline());
        int implied = deadline == NEVER && effective != NEVER ? RecordStore.IMPLIED : 0;
        long weight = value.memoryBytes() + PerishableKeys.HEAP_BYTES_PER_KEY + key.length();
        int ref = store.putLarge(old, key, kind | implied, recency, effective, value, weight);
        perishables.remove(key);
        perishables.add(new PerishableKeys.Item(key.copy(), value.firstDeadline(), deadline, isLocal(ref)));
        return ref;
    }
}
