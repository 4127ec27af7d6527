package dev.lapse.lua;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pass over all that scripts can reach, which adds up its size. */
final class HeapWalk {
    private final int number;
    private final Deque<Collectable> waiting = new ArrayDeque<>();
    private final List<LuaTable> weakTables = new ArrayList<>();
    private long bytes;

    HeapWalk(int number) {
        this.number = number;
    }

    void reach(@Nullable Object value) {
        if (value instanceof Double) {
            bytes += Heap.NUMBER_BYTES;
        } else if (value instanceof Accumulator) {
            bytes += 2 * Heap.NUMBER_BYTES;
        } else if (value instanceof Collectable object && object.walk != number) {
            object.walk = number;
            if (object instanceof LuaString) {
                bytes += object.visit(this);
            } else {
                waiting.push(object);
            }
        }
    }

    /** Reaches each value, and counts the array. */
    void reachAll(Object[] values) {
        bytes += (long) Heap.REFERENCE_BYTES * values.length;
        for (Object value : values) {
            reach(value);
        }
    }

    /** Strings and numbers are no objects to a script, so a weak table keeps them. */
    void reachWeakly(Object value) {
        if (Values.isText(value)) {
            reach(value);
        }
    }

    void sweepLater(LuaTable weakTable) {
        weakTables.add(weakTable);
    }

    boolean hasMissed(Object value) {
        return value instanceof Collectable object && object.walk != number;
    }

    /** Follows all that was reached, and returns its size. */
    long finish() {
        while (!waiting.isEmpty()) {
            long ownBytes = waiting.pop().visit(this);
            bytes += ownBytes;
        }
        weakTables.forEach(table -> table.sweep(this));
        return bytes;
    }
}
