package dev.lapse.store;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Numbers the values that live on the heap, so that a record can name one, and remembers what each weighs. */
final class Handles<V> {
    private static final int NO_HANDLE = -1;

    private final Memory memory;
    private @Nullable Object[] values = new Object[4];

    /** For a free handle, the next free one. */
    private long[] weights = new long[4];

    private int firstFree = NO_HANDLE;
    private int firstUntouched;
    private long totalWeight;

    Handles(Memory memory) {
        this.memory = memory;
    }

    /** The handle that the next {@link #add} takes. */
    int peek() {
        if (firstFree == NO_HANDLE && firstUntouched == values.length) {
            weights = Arrays.copyOf(weights, 2 * firstUntouched);
            values = Arrays.copyOf(values, 2 * firstUntouched);
        }
        return firstFree == NO_HANDLE ? firstUntouched : firstFree;
    }

    void add(V value, long weight) {
        int handle = peek();
        if (handle == firstFree) {
            firstFree = (int) weights[handle];
        } else {
            firstUntouched++;
        }
        weights[handle] = 0;
        set(handle, value, weight);
    }

    void set(int handle, @Nullable V value, long weight) {
        values[handle] = value;
        account(weight - weights[handle]);
        weights[handle] = weight;
    }

    @SuppressWarnings("unchecked") // Only a V is ever stored.
    V get(int handle) {
        return (V) Objects.requireNonNull(values[handle]);
    }

    long weight(int handle) {
        return weights[handle];
    }

    void remove(int handle) {
        set(handle, null, 0);
        weights[handle] = firstFree;
        firstFree = handle;
    }

    void release() {
        account(-totalWeight);
    }

    private void account(long change) {
        totalWeight += change;
        memory.addHeap(change);
    }
}
