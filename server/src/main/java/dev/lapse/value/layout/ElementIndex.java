package dev.lapse.value.layout;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.store.Directory;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Leads from a key's hash to the id of its entry in {@link Entries}.
 *
 * <p>A slot holds a hash and an id, so a search reads one cache line and no entry but the right one. The low bits of
 * the hash choose a segment, which is the chunk of that number, by linear hashing: as the size changes, one segment at
 * a time is split or merged. The high bits choose a place in the segment, which is probed linearly and resizes by
 * itself. No step moves more than about a thousand slots.
 */
public final class ElementIndex {
    private static final int ENTRIES_PER_SEGMENT = 256;
    private static final int MIN_SLOTS = 5;
    private static final int OBJECT_BYTES = 40;
    private static final long FREE = 0;

    /** A segment's slots, until the next change. */
    private record Slots(ByteBuffer page, int start, int length) {
        long get(int at) {
            return page.getLong(start + at * Long.BYTES);
        }

        void set(int at, long slot) {
            page.putLong(start + at * Long.BYTES, slot);
        }

        int home(int hash) {
            return ElementIndex.home(hash, length);
        }

        int after(int at) {
            return at + 1 == length ? 0 : at + 1;
        }

        int distance(int from, int to) {
            return to >= from ? to - from : to - from + length;
        }
    }

    final Chunks chunks;

    private Directory used = new Directory();
    private int segmentCount = 1;
    private int longestSegment;
    private int size;

    ElementIndex(ChunkPool pool) {
        chunks = new Chunks(pool);
        clear(chunks.add(bytesFor(0)));
    }

    private ElementIndex(ElementIndex original, Chunks chunks) {
        this.chunks = chunks;
        used = original.used.copy();
        segmentCount = original.segmentCount;
        longestSegment = original.longestSegment;
        size = original.size;
    }

    /** An id with its key's hash, which is all that a removal needs. */
    public static long slot(int hash, int id) {
        return (long) hash << Integer.SIZE | (id + 1);
    }

    public static int idOf(long slot) {
        return (int) slot - 1;
    }

    int find(Bytes key, Entries entries) {
        int hash = key.hashCode();
        Slots slots = read(segmentOf(hash));
        for (int at = slots.home(hash); ; at = slots.after(at)) {
            long slot = slots.get(at);
            if (slot == FREE || (hashOf(slot) == hash && entries.hasKey(idOf(slot), key))) {
                return idOf(slot);
            }
        }
    }

    void wantHomeOf(int hash) {
        int segment = segmentOf(hash);
        chunks.want(segment, home(hash, chunks.capacity(segment) / Long.BYTES) * Long.BYTES);
    }

    /** The first entry with this hash, without a look at its key. */
    int candidate(int hash) {
        Slots slots = read(segmentOf(hash));
        int at = slots.home(hash);
        while (slots.get(at) != FREE && hashOf(slots.get(at)) != hash) {
            at = slots.after(at);
        }
        return idOf(slots.get(at));
    }

    /** Each with the same chance, from an index that is not empty. */
    long randomSlot(RandomGenerator random) {
        while (true) {
            Slots slots = read(random.nextInt(segmentCount));
            int at = random.nextInt(segmentCount == 1 ? slots.length : longestSegment);
            if (at < slots.length && slots.get(at) != FREE) {
                return slots.get(at);
            }
        }
    }

    /** Makes as many tries as the array is long, with their cache misses overlapping, and returns how many found a slot. */
    int drawSlots(RandomGenerator random, long[] found) {
        for (int i = 0; i < found.length; i++) {
            int segment = random.nextInt(segmentCount);
            int at = random.nextInt(longestSegment);
            boolean exists = at < chunks.capacity(segment) / Long.BYTES;
            found[i] = exists ? (long) segment << Integer.SIZE | at : -1;
            chunks.want(segment, exists ? at * Long.BYTES : 0);
        }
        chunks.prefetch();
        int count = 0;
        for (long place : found) {
            long slot = place < 0 ? FREE : read((int) (place >>> Integer.SIZE)).get((int) place);
            if (slot != FREE) {
                found[count++] = slot;
            }
        }
        return count;
    }

    void add(long slot) {
        if (++size > (long) segmentCount * ENTRIES_PER_SEGMENT) {
            split();
        }
        int segment = segmentOf(hashOf(slot));
        if (4 * (used.get(segment) + 1) > 3 * read(segment).length) {
            renew(segment, used.get(segment) + 1);
        }
        insert(slot);
    }

    void remove(long slot) {
        int segment = segmentOf(hashOf(slot));
        Slots slots = edit(segment);
        int gap = slots.home(hashOf(slot));
        while (slots.get(gap) != slot) {
            gap = slots.after(gap);
        }
        // Later slots move back if their search would otherwise stop at the gap.
        for (int at = slots.after(gap); slots.get(at) != FREE; at = slots.after(at)) {
            if (slots.distance(slots.home(hashOf(slots.get(at))), at) >= slots.distance(gap, at)) {
                slots.set(gap, slots.get(at));
                gap = at;
            }
        }
        slots.set(gap, FREE);
        used.add(segment, -1);
        if (used.get(segment) < slots.length / 8) {
            renew(segment, used.get(segment));
        }
        // Merging at half the size that splits keeps a size which hovers from doing both again and again.
        if (--size < (segmentCount - 1) * (ENTRIES_PER_SEGMENT / 2)) {
            merge();
        }
    }

    long memoryBytes() {
        return OBJECT_BYTES + used.memoryBytes() + chunks.memoryBytes();
    }

    ElementIndex copy(UnaryOperator<Chunks> copier) {
        return new ElementIndex(this, copier.apply(chunks));
    }

    public static int hashOf(long slot) {
        return (int) (slot >>> Integer.SIZE);
    }

    private void split() {
        int added = segmentCount++;
        int parent = added - Integer.highestOneBit(added);
        Slots shared = read(parent);
        int leaving = 0;
        for (int at = 0; at < shared.length; at++) {
            leaving += shared.get(at) != FREE && segmentOf(hashOf(shared.get(at))) == added ? 1 : 0;
        }
        clear(chunks.add(bytesFor(leaving)));
        renew(parent, used.get(parent) - leaving);
    }

    private void merge() {
        int dropped = --segmentCount;
        int parent = dropped - Integer.highestOneBit(dropped);
        renew(parent, used.get(parent) + used.get(dropped));
        insertAll(read(dropped));
        chunks.remove(dropped);
    }

    /** Gives the segment slots that so many entries would half fill, and puts its own entries where they belong. */
    private void renew(int segment, int entries) {
        Slots old = read(segment);
        chunks.replace(segment, bytesFor(entries), () -> {
            clear(segment);
            insertAll(old);
        });
    }

    private void clear(int segment) {
        Slots slots = read(segment);
        for (int at = 0; at < slots.length; at++) {
            slots.set(at, FREE);
        }
        used.set(segment, 0);
        longestSegment = Math.max(longestSegment, slots.length);
    }

    private void insertAll(Slots slots) {
        for (int at = 0; at < slots.length; at++) {
            if (slots.get(at) != FREE) {
                insert(slots.get(at));
            }
        }
    }

    private void insert(long slot) {
        int segment = segmentOf(hashOf(slot));
        Slots slots = edit(segment);
        int at = slots.home(hashOf(slot));
        while (slots.get(at) != FREE) {
            at = slots.after(at);
        }
        slots.set(at, slot);
        used.add(segment, 1);
    }

    private int segmentOf(int hash) {
        int mask = -1 >>> Integer.numberOfLeadingZeros(segmentCount);
        int segment = hash & mask;
        return segment < segmentCount ? segment : segment & (mask >>> 1);
    }

    private Slots read(int segment) {
        return new Slots(chunks.page(segment), chunks.start(segment), chunks.capacity(segment) / Long.BYTES);
    }

    private Slots edit(int segment) {
        ByteBuffer page = chunks.edit(segment);
        return new Slots(page, chunks.start(segment), chunks.capacity(segment) / Long.BYTES);
    }

    private static int bytesFor(int entries) {
        return Math.max(MIN_SLOTS, 2 * entries) * Long.BYTES;
    }

    private static int home(int hash, int length) {
        return (int) ((Integer.toUnsignedLong(hash) * length) >>> Integer.SIZE);
    }
}
