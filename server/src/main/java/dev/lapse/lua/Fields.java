package dev.lapse.lua;

import static dev.lapse.lua.Values.NIL;
import static dev.lapse.lua.Values.isNil;

import java.util.Arrays;

/**
 * The part of a table that is not its array: a hash table of fixed size whose chains run through its own slots.
 *
 * <p>Lua leaves the order of fields open, but in Redis it is always the same, and scripts store and compare what
 * {@code cjson.encode} makes of it. So each key gets the slot that it would have there. A removed field keeps its key,
 * which lets a traversal go on from it.
 */
final class Fields {
    static final int ABSENT = -1;
    static final Fields NONE = new Fields(0);

    private static final int OVERHEAD_BYTES = 56;
    private static final int BYTES_PER_SLOT = 2 * Heap.REFERENCE_BYTES + Integer.BYTES;

    /** Stands for a key that a weak table has lost. */
    private static final Object LOST = new Object();

    /** Each slot's key, and then its value. */
    private final Object[] cells;

    private final int[] successors;

    /** The slots from here on have all had a key. */
    private int firstUsed;

    private Fields(int slots) {
        cells = new Object[2 * slots];
        successors = new int[slots];
        firstUsed = slots;
        Arrays.fill(cells, NIL);
        Arrays.fill(successors, ABSENT);
    }

    static Fields withRoomFor(int count, Heap heap) {
        if (count == 0) {
            return NONE;
        }
        int slots = Integer.highestOneBit(2 * count - 1);
        heap.allocate(bytesOf(slots));
        return new Fields(slots);
    }

    static long bytesOf(int slots) {
        return slots == 0 ? 0 : OVERHEAD_BYTES + (long) BYTES_PER_SLOT * slots;
    }

    int slots() {
        return successors.length;
    }

    Object key(int slot) {
        return cells[2 * slot];
    }

    Object value(int slot) {
        return cells[2 * slot + 1];
    }

    void setValue(int slot, Object value) {
        cells[2 * slot + 1] = value;
    }

    void loseKey(int slot) {
        cells[2 * slot] = LOST;
        setValue(slot, NIL);
    }

    int find(Object key) {
        if (slots() == 0) {
            return ABSENT;
        }
        int slot = home(key);
        if (key instanceof LuaString name) {
            while (slot != ABSENT
                    && !(key(slot) instanceof LuaString other
                            && other.hashCode() == name.hashCode()
                            && other.equals(name))) {
                slot = successors[slot];
            }
            return slot;
        }
        while (slot != ABSENT && !Values.rawEquals(key, key(slot))) {
            slot = successors[slot];
        }
        return slot;
    }

    /** Adds a key that is absent. Returns false if there is no room. */
    boolean add(Object key, Object value) {
        if (slots() == 0) {
            return false;
        }
        int slot = home(key);
        if (!isNil(value(slot))) {
            int spare = takeSpare();
            if (spare == ABSENT) {
                return false;
            }
            slot = resolveCollision(slot, spare);
        }
        cells[2 * slot] = key;
        setValue(slot, value);
        return true;
    }

    /** Returns the slot for a new key whose home is taken. It joins the chain there, or turns out a key from another. */
    private int resolveCollision(int home, int spare) {
        int previous = home(key(home));
        successors[spare] = successors[home];
        if (previous == home) {
            successors[home] = spare;
            return spare;
        }
        while (successors[previous] != home) {
            previous = successors[previous];
        }
        successors[previous] = spare;
        successors[home] = ABSENT;
        System.arraycopy(cells, 2 * home, cells, 2 * spare, 2);
        return home;
    }

    private int takeSpare() {
        while (firstUsed > 0) {
            if (isNil(key(--firstUsed))) {
                return firstUsed;
            }
        }
        return ABSENT;
    }

    private int home(Object key) {
        int mask = slots() - 1;
        if (key instanceof LuaString name) {
            return name.hashCode() & mask;
        }
        if (key instanceof Double number) {
            // Adding zero turns -0 into 0.
            long bits = Double.doubleToRawLongBits(number + 0.0);
            return Integer.remainderUnsigned((int) bits + (int) (bits >>> Integer.SIZE), mask | 1);
        }
        return (key instanceof Boolean bool ? (bool ? 1 : 0) : key.hashCode()) & mask;
    }
}
