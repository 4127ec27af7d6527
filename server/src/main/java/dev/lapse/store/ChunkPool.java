package dev.lapse.store;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The pages from which all large values of a server take their {@link Chunks}.
 *
 * <p>No command has to free anything. Chunks that are neither stored nor held when {@link #collect()} runs are garbage:
 * a deleted value, an intermediate result, or what a failed command had built. A few are freed at once, and many in
 * slices, by {@link #freeSome()}.
 */
public final class ChunkPool {
    private static final int CHUNKS_PER_STEP = 256;
    private static final int VALUES_PER_STEP = 64;
    private static final int GUARDED_BYTES = 64 * 1024;
    private static final int MAX_WANTED = 64;

    private static final int LENT_BYTES = 4096;

    /** Is asked before memory goes to anything but a stored value. It refuses with {@link NoRoomException}. */
    public interface Guard {
        void beforeUsing(long bytes);
    }

    final Pages pages;
    final Arena arena;

    private final List<@Nullable Chunks> memberByFamily = new ArrayList<>();
    private final BitSet freeFamilies = new BitSet();
    private final Queue<Chunks> unkept = new ArrayDeque<>();
    private final Queue<Chunks> garbage = new ArrayDeque<>();
    private final Queue<Handles<?>> flushed = new ArrayDeque<>();
    private final long[] wanted = new long[MAX_WANTED];
    private final byte[] lent = new byte[LENT_BYTES];
    private Guard guard = bytes -> {};
    private int lowestFreeFamily;
    private int wantedCount;
    private int lastMoved;
    private long storedBytes;
    private long edits;
    private long copiedBytes;

    ChunkPool(Pages pages) {
        this.pages = pages;
        this.arena = new Arena(pages);
    }

    /** A pool outside any server, whose memory the collector frees. */
    public static ChunkPool onHeap() {
        return new ChunkPool(new Pages(PageSource.HEAP));
    }

    public void guardWith(Guard guard) {
        this.guard = guard;
    }

    public Guard guard() {
        return guard;
    }

    /** Goes up whenever a stored value changes. */
    public long edits() {
        return edits;
    }

    /** All that has been copied out of the chunks into new arrays. */
    public long copiedBytes() {
        return copiedBytes;
    }

    /** How many values, or parts of one, wait to be freed. */
    public long garbageCount() {
        return garbage.size() + flushed.stream().mapToLong(Handles::size).sum();
    }

    /** An array for a copy of a value's bytes. */
    public byte[] newArray(int length) {
        if (length >= GUARDED_BYTES) {
            guard.beforeUsing(length);
        }
        copiedBytes += length;
        return new byte[length];
    }

    /** An array of at least this length, which the next caller gets too unless it is long. */
    byte[] lendArray(int length) {
        return length <= lent.length ? lent : newArray(length);
    }

    /** Call it only where no one is using a value that is neither stored nor held. */
    public void collect() {
        for (Chunks chunks = unkept.poll(); chunks != null; chunks = unkept.poll()) {
            if (chunks.keeper == Chunks.Keeper.NOBODY) {
                chunks.leaveFamily();
                if (!chunks.freeSome(CHUNKS_PER_STEP)) {
                    garbage.add(chunks);
                }
            }
        }
    }

    /** Collects, frees a little of the garbage, and returns false if there was none. */
    public boolean freeSome() {
        collect();
        if (!garbage.isEmpty()) {
            if (garbage.element().freeSome(CHUNKS_PER_STEP)) {
                garbage.remove();
            }
            return true;
        }
        if (!flushed.isEmpty()) {
            if (flushed.element().removeSome(VALUES_PER_STEP)) {
                flushed.remove();
            }
            return true;
        }
        return false;
    }

    /** As {@link RecordStore#compact}. Garbage has no way back to its directory, so nothing moves while there is any. */
    public boolean compact(int limit, boolean urgent) {
        if (!garbage.isEmpty()) {
            return true;
        }
        for (int moved = 0; moved < limit; moved++) {
            int from = arena.nextToMove(lastMoved, urgent);
            lastMoved = from;
            if (from == Arena.NONE) {
                return (urgent || pages.usedBytes() == 0) && arena.releaseEmptyPages();
            }
            int to = arena.allocate(arena.slotBytes(from));
            arena.copy(from, to);
            long header = arena.bytes(to).getLong(arena.offset(to));
            requireNonNull(memberByFamily.get(Chunks.familyOf(header))).moved(Chunks.idOf(header), from, to);
            arena.free(from);
        }
        return true;
    }

    /** Gives all pages back. No chunk may be used afterwards. */
    public void close() {
        arena.release();
    }

    long storedBytes() {
        return storedBytes;
    }

    void addStoredBytes(long bytes) {
        storedBytes += bytes;
    }

    void noteEdit() {
        edits++;
    }

    void noteUnkept(Chunks chunks) {
        unkept.add(chunks);
    }

    void beforeUnkeptGrowth(int bytes) {
        guard.beforeUsing(bytes);
    }

    void freeLater(Handles<?> values) {
        flushed.add(values);
    }

    /** Starts a family of relatives, and returns its number. */
    int register(Chunks first) {
        unkept.add(first);
        int family = freeFamilies.nextSetBit(lowestFreeFamily);
        if (family < 0) {
            family = memberByFamily.size();
            memberByFamily.add(null);
        }
        freeFamilies.clear(family);
        lowestFreeFamily = family + 1;
        memberByFamily.set(family, first);
        return family;
    }

    /** Null ends the family. */
    void setMember(int family, @Nullable Chunks member) {
        memberByFamily.set(family, member);
        if (member == null) {
            freeFamilies.set(family);
            lowestFreeFamily = Math.min(lowestFreeFamily, family);
        }
    }

    void want(long address) {
        if (wantedCount == MAX_WANTED) {
            prefetch();
        }
        wanted[wantedCount++] = address;
    }

    /** Pulls the chunks and records that are wanted into the cache. */
    public void prefetch() {
        pages.prefetch(wanted, wantedCount);
        wantedCount = 0;
    }
}
