package dev.lapse.store;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Numbers the large values of a store, so that a record can name one, and remembers what each weighs. */
final class Handles<V extends Chunked> {
    private static final int NO_HANDLE = -1;

    private final Memory memory;
    private @Nullable Object[] values = new Object[4];

    /** For a free handle, the next free one. */
    private long[] weights = new long[4];

    private int firstFree = NO_HANDLE;
    private int firstUntouched;
    private int size;
    private long totalWeight;

    Handles(Memory memory) {
        this.memory = memory;
    }

    int size() {
        return size;
    }

    long totalWeight() {
        return totalWeight;
    }

    int add(V value, long weight) {
        int handle = firstFree;
        if (handle != NO_HANDLE) {
            firstFree = (int) weights[handle];
        } else {
            handle = firstUntouched++;
            if (handle == values.length) {
                weights = Arrays.copyOf(weights, 2 * handle);
                values = Arrays.copyOf(values, 2 * handle);
            }
        }
        size++;
        values[handle] = value;
        weights[handle] = 0;
        reweigh(handle, weight);
        value.forEachChunks(chunks -> chunks.handTo(Chunks.Keeper.STORE));
        return handle;
    }

    void reweigh(int handle, long weight) {
        long change = weight - weights[handle];
        weights[handle] = weight;
        totalWeight += change;
        memory.addValueBytes(change);
    }

    @SuppressWarnings("unchecked") // Only a V is ever stored.
    V get(int handle) {
        return (V) Objects.requireNonNull(values[handle]);
    }

    long weight(int handle) {
        return weights[handle];
    }

    void remove(int handle) {
        get(handle).forEachChunks(Chunks::release);
        reweigh(handle, 0);
        size--;
        values[handle] = null;
        weights[handle] = firstFree;
        firstFree = handle;
    }

    /** For a store that has been flushed. Returns whether none is left. */
    boolean removeSome(int limit) {
        long before = totalWeight;
        for (int left = limit; left > 0 && size > 0; ) {
            if (values[--firstUntouched] != null) {
                remove(firstUntouched);
                left--;
            }
        }
        memory.addFlushedBytes(totalWeight - before);
        return size == 0;
    }
}
