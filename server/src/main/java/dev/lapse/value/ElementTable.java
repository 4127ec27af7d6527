package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * A hash table of entries, each one array that starts with its key (see {@link Element}).
 *
 * <p>Entries fill the indexes from 0 to {@code size() - 1} with no gap: a new one goes last, and the last one moves into
 * the place of one that is removed. So a random index is a uniform choice. And since an entry only ever moves down, a
 * scan that goes from the top down misses none, whatever happens between its calls.
 *
 * <p>Entries are kept in pages and the {@link ElementIndex} in segments, so the table grows and shrinks without a pause.
 * The entry is an element's only object.
 */
final class ElementTable {
    static final int ABSENT = -1;

    /** How many entries a run of removals prefetches at a time. */
    static final int LOOK_AHEAD = 16;

    private static final int PAGE_BITS = 12;
    private static final int PAGE_ENTRIES = 1 << PAGE_BITS;
    private static final int IN_PAGE = PAGE_ENTRIES - 1;
    private static final int MIN_CAPACITY = 4;
    private static final byte[] VACANT = {};

    private static final int OBJECT_BYTES = 80;
    private static final int REFERENCE_BYTES = 4;

    private final ElementIndex byHash = new ElementIndex();
    private byte[][][] entries = {new byte[MIN_CAPACITY][]};
    private int capacity = MIN_CAPACITY;
    private int size;
    private long entryBytes;

    @SuppressWarnings("UnusedVariable") // Stored only so that the compiler cannot drop the reads.
    private int prefetched;

    int size() {
        return size;
    }

    /** The index of the key's entry, which holds until the next removal, or {@link #ABSENT}. */
    int find(Bytes key) {
        return byHash.find(key, this);
    }

    byte[] get(int index) {
        return entries[index >>> PAGE_BITS][index & IN_PAGE];
    }

    /** Finding an entry is three cache misses in a row: slot, page and entry. Here those of many keys overlap. */
    void prefetch(int[] hashes, int count) {
        int sum = prefetchSlots(hashes, count);
        int found = 0;
        for (int i = 0; i < count; i++) {
            int index = byHash.candidate(hashes[i]);
            if (index != ABSENT) {
                hashes[found++] = index;
            }
        }
        for (int i = 0; i < found; i++) {
            sum += get(hashes[i]) == VACANT ? 1 : 0;
        }
        for (int i = 0; i < found; i++) {
            sum += get(hashes[i])[0];
        }
        prefetched = sum;
    }

    /** The same for entries that are about to be removed. */
    void prefetch(byte[][] leaving) {
        int sum = 0;
        for (byte[] entry : leaving) {
            sum += entry[0];
        }
        int[] hashes = new int[leaving.length];
        Arrays.setAll(hashes, i -> Element.key(leaving[i]).hashCode());
        prefetch(hashes, hashes.length);
        prefetched += sum;
    }

    /** True once in every {@link #LOOK_AHEAD} removals, in a table that is too large to stay in the cache. */
    boolean wantsLookAhead() {
        return size > PAGE_ENTRIES && size % LOOK_AHEAD == 0;
    }

    private int prefetchSlots(int[] hashes, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += (int) byHash.homeSlot(hashes[i]);
        }
        return sum;
    }

    /** Adds the entry of a key that is absent. The key is passed as well because it remembers its hash. */
    void add(Bytes key, byte[] entry) {
        if (size == capacity) {
            grow();
        }
        byHash.add(key.hashCode(), size);
        store(size++, entry);
        entryBytes += Element.memoryBytes(entry);
    }

    /** Puts in another entry with the same key. */
    void replace(int index, byte[] entry) {
        entryBytes += Element.memoryBytes(entry) - Element.memoryBytes(get(index));
        store(index, entry);
    }

    /** Removes the entry and returns it. */
    byte[] remove(int index) {
        return remove(index, Element.key(get(index)).hashCode());
    }

    /** Removes the entry of a key that is present. */
    void remove(Bytes key) {
        remove(find(key), key.hashCode());
    }

    private byte[] remove(int index, int removedHash) {
        if (wantsLookAhead()) {
            // These are the next to be moved into a gap.
            int end = ((size - 1) & IN_PAGE) + 1;
            prefetch(Arrays.copyOfRange(entries[(size - 1) >>> PAGE_BITS], end - LOOK_AHEAD, end));
        }
        byte[] removed = get(index);
        int last = --size;
        byte[] moved = get(last);
        // Its hash comes before either slot is looked for, so that the two cache misses overlap.
        int movedHash = Element.key(moved).hashCode();
        byHash.remove(removedHash, index);
        if (index != last) {
            byHash.move(movedHash, last, index);
            store(index, moved);
        }
        store(last, VACANT);
        entryBytes -= Element.memoryBytes(removed);
        shrinkIfSparse();
        return removed;
    }

    /**
     * Visits {@code count} entries and returns the cursor to go on from. Zero is both the start and the end. A table
     * that Redis would keep packed is visited whole, as it is there.
     */
    long scan(long cursor, long count, Consumer<byte[]> visitor) {
        boolean whole = size <= PackedList.MAX_ENTRIES;
        int from = whole || cursor <= 0 || cursor > size ? size : (int) cursor;
        int to = whole ? 0 : (int) Math.max(0, from - count);
        for (int index = to; index < from; index++) {
            visitor.accept(get(index));
        }
        return to;
    }

    /** The table and its entries. */
    long memoryBytes() {
        return OBJECT_BYTES + (long) capacity * REFERENCE_BYTES + byHash.memoryBytes() + entryBytes;
    }

    /** A table with a copy of each entry, at the same index. */
    ElementTable copy() {
        ElementTable copy = new ElementTable();
        for (int index = 0; index < size; index++) {
            copy.add(Element.key(get(index)), get(index).clone());
        }
        return copy;
    }

    private void grow() {
        if (capacity < PAGE_ENTRIES) {
            resizeFirstPage(capacity * 2);
            return;
        }
        int page = capacity >>> PAGE_BITS;
        if (page == entries.length) {
            entries = Arrays.copyOf(entries, page * 2);
        }
        entries[page] = new byte[PAGE_ENTRIES][];
        capacity += PAGE_ENTRIES;
    }

    /** Leaves some slack, so that a size which hovers at a boundary does not allocate again and again. */
    private void shrinkIfSparse() {
        if (capacity - size > PAGE_ENTRIES + PAGE_ENTRIES / 2) {
            capacity -= PAGE_ENTRIES;
            entries[capacity >>> PAGE_BITS] = new byte[0][];
        } else if (capacity <= PAGE_ENTRIES && capacity > MIN_CAPACITY && size < capacity / 4) {
            resizeFirstPage(capacity / 2);
        }
    }

    private void resizeFirstPage(int newCapacity) {
        entries[0] = Arrays.copyOf(entries[0], newCapacity);
        capacity = newCapacity;
    }

    private void store(int index, byte[] entry) {
        entries[index >>> PAGE_BITS][index & IN_PAGE] = entry;
    }
}
