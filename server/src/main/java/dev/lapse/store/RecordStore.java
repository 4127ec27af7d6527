package dev.lapse.store;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one database. It stores what it is told to and reads no clock: what a deadline means is decided above.
 *
 * <p>A record is known by its <em>ref</em>, which holds until that record is written or removed, or the store is
 * compacted. Its payload is either bytes or a handle to a large value, which the store then keeps from being freed.
 */
public final class RecordStore<V extends Chunked> {
    public static final int NONE = Arena.NONE;
    public static final long NEVER = Long.MAX_VALUE;

    /** The cursor after the last. */
    public static final long END = Table.END_OF_HASHES;

    /** A mark on a key that was written to a replica and is not its primary's. Such keys expire in their own order. */
    public static final int LOCAL = Records.LOCAL;

    /** A mark on a key that has a deadline only because all of its fields have one. */
    public static final int IMPLIED = Records.IMPLIED;

    private static final int KINDS = Records.TYPE | LOCAL | IMPLIED;

    private final Memory memory;
    private final Arena arena;
    private final Records records;
    private final Table table;
    private final Handles<V> handles;
    private final KeyCounters counters;
    private final Prefetcher prefetcher;
    private final Scratch keyScratch = new Scratch();
    private final Scratch payloadScratch = new Scratch();
    private final ByteBuffer handleScratch = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final Bytes handlePayload = Bytes.wrap(handleScratch.array());
    private int currentStamp;
    private int lastMoved;
    private long flushedPageBytes;
    /** The large value that was used last. A queue is used again and again, and each look at its record takes time. */
    private @Nullable V opened;

    /** Its key, once that has been asked for a second time. */
    private @Nullable Bytes openedKey;

    private int openedRef;
    private int openedHandle;

    public RecordStore(Memory memory) {
        this.memory = memory;
        arena = new Arena(memory.pages);
        records = new Records(arena);
        table = new Table(memory.pages, records);
        handles = new Handles<>(memory);
        prefetcher = new Prefetcher(memory.pages, table, records);
        counters = new KeyCounters(memory, arena, records, table, prefetcher, this::weight);
    }

    public KeyCounters counters() {
        return counters;
    }

    public int find(Bytes key) {
        if (opened == null) {
            return table.find(key);
        }
        if (key.equals(openedKey)) {
            return openedRef;
        }
        int ref = table.find(key);
        if (ref == openedRef) {
            openedKey = key.copy();
        }
        return ref;
    }

    /** Pulls the keys with these hashes into the cache, ahead of their use. It overwrites the hashes. */
    public void prefetch(int[] hashes, int count, boolean toRemove) {
        prefetcher.run(hashes, count, toRemove);
    }

    /** Pulls the table's slots for a timed record, and for some that are due with it, into the cache. */
    public void prefetchDueWith(int ref, int count) {
        prefetcher.runAlong(ref, count);
    }

    /** Notes a record for the next {@link ChunkPool#prefetch()}, which serves all databases. */
    public void want(int ref) {
        memory.chunks().want(arena.address(ref));
    }

    /** The type code, from 1 to 7, with the marks {@link #LOCAL} and {@link #IMPLIED}. */
    public int kind(int ref) {
        return records.flags(ref) & KINDS;
    }

    public int type(int ref) {
        return records.flags(ref) & Records.TYPE;
    }

    public long deadline(int ref) {
        return records.deadline(ref);
    }

    /** 24 bits that belong to eviction. */
    public int recency(int ref) {
        return records.recency(ref);
    }

    public void setRecency(int ref, int recency) {
        records.setRecency(ref, recency);
    }

    /** The bytes that the key holds: its record, and its value if that is large. */
    public long weight(int ref) {
        return records.slotBytes(ref) + (isLarge(ref) ? handles.weight(records.payloadAsInt(ref)) : 0);
    }

    /** Borrowed until the next call. */
    public Bytes key(int ref) {
        return keyScratch.key(records, ref);
    }

    /** Borrowed until the scratch is used again. */
    public Bytes key(int ref, Scratch scratch) {
        return scratch.key(records, ref);
    }

    /** Borrowed until the next call. */
    public Bytes payload(int ref) {
        return payloadScratch.payload(records, ref);
    }

    /** Borrowed until the scratch is used again. */
    public Bytes payload(int ref, Scratch scratch) {
        return scratch.payload(records, ref);
    }

    public int payloadLength(int ref) {
        return records.payloadLength(ref);
    }

    public void copyPayload(int ref, byte[] target, int offset) {
        records.copyPayload(ref, target, offset);
    }

    public boolean isLarge(int ref) {
        return (opened != null && ref == openedRef) || (records.flags(ref) & Records.HANDLE) != 0;
    }

    public V largeValue(int ref) {
        if (opened == null || ref != openedRef) {
            openedKey = null;
            openedRef = ref;
            openedHandle = records.payloadAsInt(ref);
            opened = handles.get(openedHandle);
        }
        return opened;
    }

    /** The record of a large value that was just opened, which spares an edit its second lookup, or else {@link #NONE}. */
    public int refOfOpened(Object value) {
        return value.equals(opened) ? openedRef : NONE;
    }

    /** Writes a key with a payload under 64 KiB, in place of {@code old} or {@link #NONE}. Returns its ref. */
    public int put(int old, Bytes key, int kind, int recency, long deadline, Bytes payload) {
        int flags = flagsFor(kind, deadline);
        int size = Records.size(flags, key.length(), payload.length());
        if (old != NONE && records.fitsAgain(old, flags, size)) {
            if (deadline != records.deadline(old)) {
                counters.renew(old, flags, deadline, Arena.slotBytesFor(size));
            }
            records.rewrite(old, flags, recency, key.length(), payload);
            return old;
        }
        int ref = slotFor(old, size);
        if (old != NONE) {
            counters.unindex(old);
            dropLargeValue(old);
        }
        return commit(old, ref, key, flags, recency, deadline, payload);
    }

    /** As {@link #put}, for a value that is too large for its record. */
    public int putLarge(int old, Bytes key, int kind, int recency, long deadline, V value, long weight) {
        int flags = flagsFor(kind, deadline) | Records.HANDLE;
        int ref = slotFor(old, Records.size(flags, key.length(), Integer.BYTES));
        if (old != NONE) {
            counters.unindex(old);
            dropLargeValue(old);
        }
        handleScratch.putInt(0, handles.add(value, weight));
        return commit(old, ref, key, flags, recency, deadline, handlePayload);
    }

    /** Notes the new weight of a large value. Returns false, and does nothing, unless the record holds it. */
    public boolean reweigh(int ref, V value, long weight) {
        if (ref == openedRef && value.equals(opened) && handles.weight(openedHandle) == weight) {
            return true;
        }
        int flags = records.flags(ref);
        int handle = (flags & Records.HANDLE) == 0 ? -1 : records.payloadAsInt(ref);
        if (handle < 0 || !handles.get(handle).equals(value)) {
            return false;
        }
        boolean indexed = (flags & Records.TIMED) != 0 && handles.weight(handle) != weight;
        if (indexed) {
            counters.unindex(ref);
        }
        handles.reweigh(handle, weight);
        if (indexed) {
            counters.index(ref);
        }
        return true;
    }

    public void remove(int ref, Bytes key) {
        counters.unindex(ref);
        counters.countKey(ref, -1);
        dropLargeValue(ref);
        int hash = key.hashCode();
        free(ref);
        table.remove(hash, ref);
    }

    /** Visits about {@code wanted} records in hash order and returns the next cursor, from 0 to {@link #END}. */
    public long scan(long cursor, int wanted, IntConsumer visitor) {
        return table.scan(cursor, wanted, visitor);
    }

    /** Whether some record is at a ref that may be stale. */
    public boolean holds(int ref) {
        return arena.isTaken(ref);
    }

    public int random(RandomGenerator random) {
        return table.random(random);
    }

    /** The record after {@code ref} in memory order; after {@link #NONE}, the first. {@code ref} may be stale. */
    public int nextRecord(int ref) {
        return arena.nextRecord(ref);
    }

    /** Makes every record unstamped. The stamp is one bit, so all must be stamped again before the next call. */
    public void unstampAll() {
        currentStamp ^= Records.STAMP;
    }

    /** Stamps a record, and returns whether it was unstamped. A record that is written is stamped. */
    public boolean stamp(int ref) {
        int flags = records.flags(ref);
        if ((flags & Records.STAMP) == currentStamp) {
            return false;
        }
        records.setFlags(ref, flags ^ Records.STAMP);
        return true;
    }

    /**
     * Moves up to {@code limit} records out of sparse pages, and returns whether there may be more to move.
     *
     * @param urgent whether every page counts that can be freed, since memory is short
     */
    public boolean compact(int limit, boolean urgent, IntConsumer beforeMove) {
        // A full server asks every database before each write, and most have never been used.
        if (!arena.hasPages()) {
            return false;
        }
        for (int moved = 0; moved < limit; moved++) {
            int from = arena.nextToMove(lastMoved, urgent);
            lastMoved = from;
            if (from == NONE) {
                return urgent && arena.releaseEmptyPages();
            }
            beforeMove.accept(from);
            int to = arena.allocate(records.slotBytes(from));
            counters.unindex(from);
            arena.copy(from, to);
            table.replace(key(to).hashCode(), from, to);
            counters.index(to);
            free(from);
        }
        return true;
    }

    /** Takes its keys out of {@link Memory#usedBytes()}. Until {@link #release()} they can be read, but not changed. */
    public void flush() {
        flushedPageBytes = arena.usedBytes() + table.bytes();
        memory.addFlushedBytes(flushedPageBytes + handles.totalWeight());
        counters.release();
    }

    /** Gives back the memory of a store that has been flushed: its records at once, and its large values in slices. */
    public void release() {
        opened = null;
        arena.release();
        table.release();
        memory.addFlushedBytes(-flushedPageBytes);
        if (handles.size() > 0) {
            memory.chunks().freeLater(handles);
        }
    }

    private int flagsFor(int kind, long deadline) {
        return kind | currentStamp | (deadline == NEVER ? 0 : Records.TIMED);
    }

    private int slotFor(int old, int size) {
        return old != NONE && records.slotBytes(old) == Arena.slotBytesFor(size) ? old : arena.allocate(size);
    }

    private int commit(int old, int ref, Bytes key, int flags, int recency, long deadline, Bytes payload) {
        records.write(ref, flags, recency, deadline, key, payload);
        if (old == NONE) {
            table.add(key.hashCode(), ref);
            counters.countKey(ref, 1);
        } else if (old != ref) {
            table.replace(key.hashCode(), old, ref);
            free(old);
        }
        counters.index(ref);
        return ref;
    }

    private void dropLargeValue(int ref) {
        opened = null;
        if (isLarge(ref)) {
            handles.remove(records.payloadAsInt(ref));
        }
    }

    private void free(int ref) {
        opened = null;
        arena.free(ref);
    }
}
