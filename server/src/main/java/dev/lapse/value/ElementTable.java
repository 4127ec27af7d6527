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
 * <p>Lookup is by linear hashing, with as many buckets as entries. Each addition splits one bucket and each removal
 * merges one, and the arrays come in pages, so the table grows and shrinks without a pause. Chains are indexes in an
 * {@code int} array: the entry is an element's only object.
 */
final class ElementTable {
    static final int ABSENT = -1;

    private static final int PAGE_BITS = 12;
    private static final int PAGE_ENTRIES = 1 << PAGE_BITS;
    private static final int IN_PAGE = PAGE_ENTRIES - 1;
    private static final int MIN_CAPACITY = 4;
    private static final byte[] VACANT = {};

    // An index has three cells: the first entry of the bucket of that number, and the entry's hash and successor.
    private static final int HEAD = 0;
    private static final int HASH = 1;
    private static final int NEXT = 2;
    private static final int CELLS = 3;

    private static final int OBJECT_BYTES = 120;
    private static final int INDEX_BYTES = (CELLS + 1) * Integer.BYTES;

    private byte[][][] entries = {new byte[MIN_CAPACITY][]};
    private int[][] cells = {new int[MIN_CAPACITY * CELLS]};
    private int capacity = MIN_CAPACITY;
    private int size;
    private long entryBytes;

    int size() {
        return size;
    }

    /** The index of the key's entry, which holds until the next removal, or {@link #ABSENT}. */
    int find(Bytes key) {
        if (size == 0) {
            return ABSENT;
        }
        int hash = key.hashCode();
        int index = cell(bucketOf(hash), HEAD);
        while (index != ABSENT && !(cell(index, HASH) == hash && Element.matches(get(index), 0, key))) {
            index = cell(index, NEXT);
        }
        return index;
    }

    byte[] get(int index) {
        return entries[index >>> PAGE_BITS][index & IN_PAGE];
    }

    /** Adds the entry of a key that is absent. The key is passed as well because it remembers its hash. */
    void add(Bytes key, byte[] entry) {
        append(key.hashCode(), entry);
    }

    /** Puts in another entry with the same key. */
    void replace(int index, byte[] entry) {
        entryBytes += Element.memoryBytes(entry) - Element.memoryBytes(get(index));
        store(index, entry);
    }

    /** Removes the entry and returns it. */
    byte[] remove(int index) {
        byte[] removed = get(index);
        int last = size - 1;
        redirect(index, cell(index, NEXT));
        if (index != last) {
            redirect(last, index);
            store(index, get(last));
            setCell(index, HASH, cell(last, HASH));
            setCell(index, NEXT, cell(last, NEXT));
        }
        store(last, VACANT);
        size = last;
        if (last > 0) {
            relink(cell(last, HEAD));
        }
        entryBytes -= Element.memoryBytes(removed);
        shrinkIfSparse();
        return removed;
    }

    /**
     * Visits {@code count} entries and returns the cursor to go on from. Zero is both the start and the end. A table
     * that Redis would keep packed is visited whole, as it is there.
     */
    long scan(long cursor, long count, Consumer<byte[]> visitor) {
        int from = cursor <= 0 || cursor > size ? size : (int) cursor;
        int to = size <= PackedList.MAX_ENTRIES ? 0 : (int) Math.max(0, from - count);
        for (int index = to; index < from; index++) {
            visitor.accept(get(index));
        }
        return to;
    }

    /** The table and its entries. */
    long memoryBytes() {
        return OBJECT_BYTES + (long) capacity * INDEX_BYTES + entryBytes;
    }

    /** A table with a copy of each entry, at the same index. */
    ElementTable copy() {
        ElementTable copy = new ElementTable();
        for (int index = 0; index < size; index++) {
            copy.append(cell(index, HASH), get(index).clone());
        }
        return copy;
    }

    private void append(int hash, byte[] entry) {
        if (size == capacity) {
            grow();
        }
        int index = size++;
        store(index, entry);
        entryBytes += Element.memoryBytes(entry);
        setCell(index, HEAD, ABSENT);
        int splitBucket = index - Integer.highestOneBit(index);
        int splitChain = cell(splitBucket, HEAD);
        setCell(splitBucket, HEAD, ABSENT);
        relink(splitChain);
        setCell(index, HASH, hash);
        link(index);
    }

    private int bucketOf(int hash) {
        int mask = -1 >>> Integer.numberOfLeadingZeros(size);
        int bucket = hash & mask;
        return bucket < size ? bucket : bucket & (mask >>> 1);
    }

    private void link(int index) {
        int bucket = bucketOf(cell(index, HASH));
        setCell(index, NEXT, cell(bucket, HEAD));
        setCell(bucket, HEAD, index);
    }

    /** Moves each entry of a detached chain to the bucket where it now belongs. */
    private void relink(int first) {
        for (int index = first; index != ABSENT; ) {
            int next = cell(index, NEXT);
            link(index);
            index = next;
        }
    }

    /** Makes the one cell that leads to {@code index} lead to {@code target}. */
    private void redirect(int index, int target) {
        int holder = bucketOf(cell(index, HASH));
        int kind = HEAD;
        while (cell(holder, kind) != index) {
            holder = cell(holder, kind);
            kind = NEXT;
        }
        setCell(holder, kind, target);
    }

    private void grow() {
        if (capacity < PAGE_ENTRIES) {
            resizeFirstPage(capacity * 2);
            return;
        }
        int page = capacity >>> PAGE_BITS;
        if (page == entries.length) {
            entries = Arrays.copyOf(entries, page * 2);
            cells = Arrays.copyOf(cells, page * 2);
        }
        entries[page] = new byte[PAGE_ENTRIES][];
        cells[page] = new int[PAGE_ENTRIES * CELLS];
        capacity += PAGE_ENTRIES;
    }

    /** Leaves some slack, so that a size which hovers at a boundary does not allocate again and again. */
    private void shrinkIfSparse() {
        if (capacity - size > PAGE_ENTRIES + PAGE_ENTRIES / 2) {
            capacity -= PAGE_ENTRIES;
            entries[capacity >>> PAGE_BITS] = new byte[0][];
            cells[capacity >>> PAGE_BITS] = new int[0];
        } else if (capacity <= PAGE_ENTRIES && capacity > MIN_CAPACITY && size < capacity / 4) {
            resizeFirstPage(capacity / 2);
        }
    }

    private void resizeFirstPage(int newCapacity) {
        entries[0] = Arrays.copyOf(entries[0], newCapacity);
        cells[0] = Arrays.copyOf(cells[0], newCapacity * CELLS);
        capacity = newCapacity;
    }

    private void store(int index, byte[] entry) {
        entries[index >>> PAGE_BITS][index & IN_PAGE] = entry;
    }

    private int cell(int index, int kind) {
        return cells[index >>> PAGE_BITS][(index & IN_PAGE) * CELLS + kind];
    }

    private void setCell(int index, int kind, int value) {
        cells[index >>> PAGE_BITS][(index & IN_PAGE) * CELLS + kind] = value;
    }
}
