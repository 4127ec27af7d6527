package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;

/**
 * Leads from a key's hash to the index of its entry in an {@link ElementTable}.
 *
 * <p>A slot holds a hash and an index, so a search reads one cache line and no entry but the right one. The low bits of
 * the hash choose a segment, by linear hashing: as the size changes, one segment at a time is split or merged. The high
 * bits choose a place in the segment, which is probed linearly and resizes by itself. No step moves more than a few
 * thousand slots.
 */
final class ElementIndex {
    private static final int ENTRIES_PER_SEGMENT = 1024;
    private static final int MIN_SLOTS = 4;
    private static final int OBJECT_BYTES = 80;
    private static final int SEGMENT_BYTES = 24;
    private static final long FREE = 0;

    private long[][] segments = {new long[MIN_SLOTS]};
    private int[] used = {0};
    private int segmentCount = 1;
    private long slotCount = MIN_SLOTS;
    private int size;

    int find(Bytes key, ElementTable table) {
        int hash = key.hashCode();
        long[] slots = segments[segmentOf(hash)];
        for (int at = home(hash, slots); slots[at] != FREE; at = after(at, slots)) {
            if (hashOf(slots[at]) == hash && Element.matches(table.get(indexOf(slots[at])), 0, key)) {
                return indexOf(slots[at]);
            }
        }
        return ElementTable.ABSENT;
    }

    long homeSlot(int hash) {
        long[] slots = segments[segmentOf(hash)];
        return slots[home(hash, slots)];
    }

    /** The first entry with this hash, without a look at its key. */
    int candidate(int hash) {
        long[] slots = segments[segmentOf(hash)];
        int at = home(hash, slots);
        while (slots[at] != FREE && hashOf(slots[at]) != hash) {
            at = after(at, slots);
        }
        return indexOf(slots[at]);
    }

    void add(int hash, int index) {
        if (++size > (long) segmentCount * ENTRIES_PER_SEGMENT) {
            split();
        }
        insert(slot(hash, index));
    }

    void move(int hash, int oldIndex, int newIndex) {
        long[] slots = segments[segmentOf(hash)];
        slots[placeOf(slot(hash, oldIndex), slots)] = slot(hash, newIndex);
    }

    void remove(int hash, int index) {
        int segment = segmentOf(hash);
        long[] slots = segments[segment];
        vacate(placeOf(slot(hash, index), slots), slots);
        if (--used[segment] < slots.length / 8 || (used[segment] == 0 && slots.length > MIN_SLOTS)) {
            insertAll(renew(segment, used[segment]));
        }
        // Merging at half the size that splits keeps a size which hovers from doing both again and again.
        if (--size < (segmentCount - 1) * (ENTRIES_PER_SEGMENT / 2)) {
            merge();
        }
    }

    long memoryBytes() {
        return OBJECT_BYTES + (long) segmentCount * SEGMENT_BYTES + slotCount * Long.BYTES;
    }

    private void split() {
        if (segmentCount == segments.length) {
            segments = Arrays.copyOf(segments, 2 * segmentCount);
            used = Arrays.copyOf(used, 2 * segmentCount);
        }
        int added = segmentCount++;
        int parent = added - Integer.highestOneBit(added);
        int half = used[parent] / 2;
        long[] shared = renew(parent, half);
        segments[added] = new long[0];
        renew(added, half);
        insertAll(shared);
    }

    private void merge() {
        int dropped = --segmentCount;
        int parent = dropped - Integer.highestOneBit(dropped);
        insertAll(renew(parent, used[parent] + used[dropped]));
        insertAll(segments[dropped]);
        slotCount -= segments[dropped].length;
        segments[dropped] = new long[0];
    }

    /** Gives the segment free slots that so many entries would half fill, and returns its old ones. */
    private long[] renew(int segment, int entries) {
        long[] old = segments[segment];
        segments[segment] = new long[Math.max(MIN_SLOTS, 2 * entries)];
        used[segment] = 0;
        slotCount += segments[segment].length - old.length;
        return old;
    }

    private void insertAll(long[] slots) {
        for (long slot : slots) {
            if (slot != FREE) {
                insert(slot);
            }
        }
    }

    private void insert(long slot) {
        int segment = segmentOf(hashOf(slot));
        if (4 * (used[segment] + 1) > 3 * segments[segment].length) {
            insertAll(renew(segment, used[segment] + 1));
        }
        long[] slots = segments[segment];
        int at = home(hashOf(slot), slots);
        while (slots[at] != FREE) {
            at = after(at, slots);
        }
        slots[at] = slot;
        used[segment]++;
    }

    /** Frees a slot, and moves back those after it whose search would otherwise stop at the gap. */
    private static void vacate(int place, long[] slots) {
        int gap = place;
        for (int at = after(gap, slots); slots[at] != FREE; at = after(at, slots)) {
            if (distance(home(hashOf(slots[at]), slots), at, slots) >= distance(gap, at, slots)) {
                slots[gap] = slots[at];
                gap = at;
            }
        }
        slots[gap] = FREE;
    }

    private int segmentOf(int hash) {
        int mask = -1 >>> Integer.numberOfLeadingZeros(segmentCount);
        int segment = hash & mask;
        return segment < segmentCount ? segment : segment & (mask >>> 1);
    }

    private static int placeOf(long slot, long[] slots) {
        int at = home(hashOf(slot), slots);
        while (slots[at] != slot) {
            at = after(at, slots);
        }
        return at;
    }

    private static int home(int hash, long[] slots) {
        return (int) ((Integer.toUnsignedLong(hash) * slots.length) >>> Integer.SIZE);
    }

    private static int after(int at, long[] slots) {
        return at + 1 == slots.length ? 0 : at + 1;
    }

    private static int distance(int from, int to, long[] slots) {
        return to >= from ? to - from : to - from + slots.length;
    }

    private static long slot(int hash, int index) {
        return (long) hash << Integer.SIZE | (index + 1);
    }

    private static int hashOf(long slot) {
        return (int) (slot >>> Integer.SIZE);
    }

    private static int indexOf(long slot) {
        return (int) slot - 1;
    }
}
