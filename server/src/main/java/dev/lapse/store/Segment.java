package dev.lapse.store;

import dev.lapse.store.PageSource.Block;
import java.nio.ByteBuffer;

/**
 * The part of the {@link Table} whose hashes share their first {@code depth} bits.
 *
 * <p>A slot holds a hash and a ref, so probing and splitting never touch a record. An entry's home is the next bits of
 * its hash and probing is linear, which keeps entries nearly in hash order.
 */
final class Segment {
    static final long EMPTY = 0;

    final Block block;
    final int depth;
    final int capacity;
    int size;

    private final ByteBuffer slots;
    private final long address;
    private final int homeShift;

    Segment(Pages pages, int depth, int capacity) {
        this.block = pages.allocate(capacity * Long.BYTES);
        this.slots = block.bytes();
        this.address = block.address();
        this.depth = depth;
        this.capacity = capacity;
        this.homeShift = Integer.numberOfLeadingZeros(capacity) + 1;
    }

    static long entry(int hash, int ref) {
        return (long) hash << Integer.SIZE | Integer.toUnsignedLong(ref);
    }

    static int hashOf(long entry) {
        return (int) (entry >>> Integer.SIZE);
    }

    static int refOf(long entry) {
        return (int) entry;
    }

    int home(int hash) {
        return hash << depth >>> homeShift;
    }

    long addressOfHome(int hash) {
        return address + (long) home(hash) * Long.BYTES;
    }

    /** Positions wrap around. */
    long at(int position) {
        return slots.getLong((position & (capacity - 1)) * Long.BYTES);
    }

    void set(int position, long entry) {
        slots.putLong((position & (capacity - 1)) * Long.BYTES, entry);
    }

    int positionOf(long entry) {
        int position = home(hashOf(entry));
        for (long found = at(position); found != entry; found = at(++position)) {
            if (found == EMPTY) {
                throw new IllegalStateException("a record is missing from the table");
            }
        }
        return position;
    }

    void add(long entry) {
        int position = home(hashOf(entry));
        while (at(position) != EMPTY) {
            position++;
        }
        set(position, entry);
        size++;
    }

    /** Closes the gap by shifting later entries back, so that no tombstones pile up. */
    void remove(long entry) {
        int gap = positionOf(entry);
        for (int position = gap + 1; ; position++) {
            long later = at(position);
            if (later == EMPTY) {
                break;
            }
            if (((position - home(hashOf(later))) & (capacity - 1)) >= position - gap) {
                set(gap, later);
                gap = position;
            }
        }
        set(gap, EMPTY);
        size--;
    }
}
