package dev.lapse.value;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Random indexes for {@code SRANDMEMBER} and its kin, whose count is negative when an element may come up again. */
public final class Sample {
    private Sample() {}

    /** How many elements that count yields from a collection that is not empty. */
    public static long length(long count, int size) {
        return count < 0 ? -count : Math.min(count, size);
    }

    /** Visits {@link #length} indexes below the size. A count that covers them all gets them in order, as in Redis. */
    public static void forEachIndex(long count, int size, RandomGenerator random, IntConsumer visitor) {
        if (count < 0) {
            for (long left = -count; left > 0; left--) {
                visitor.accept(random.nextInt(size));
            }
        } else if (count < size) {
            drawDistinct((int) count, size, random, visitor);
        } else {
            for (int index = 0; index < size; index++) {
                visitor.accept(index);
            }
        }
    }

    /**
     * Visits {@link #length} ids of a collection that cannot be indexed. It draws again after a repeat while that is rare,
     * and otherwise lists them all.
     */
    public static void forEachId(
            long count, int size, RandomGenerator random, IntSupplier draw, Supplier<int[]> list, IntConsumer visitor) {
        if (count > size / 3 || -count > size) {
            int[] ids = list.get();
            forEachIndex(count, size, random, index -> visitor.accept(ids[index]));
            return;
        }
        Set<Integer> seen = new HashSet<>();
        for (long left = length(count, size); left > 0; ) {
            int id = draw.getAsInt();
            if (count < 0 || seen.add(id)) {
                visitor.accept(id);
                left--;
            }
        }
    }

    /** A Fisher-Yates shuffle that records only what it has displaced, so a few draws from a large range are cheap. */
    private static void drawDistinct(int count, int size, RandomGenerator random, IntConsumer visitor) {
        Map<Integer, Integer> displaced = new HashMap<>();
        for (int first = 0; first < count; first++) {
            int place = random.nextInt(first, size);
            int index = displaced.getOrDefault(place, place);
            displaced.put(place, displaced.getOrDefault(first, first));
            displaced.remove(first);
            visitor.accept(index);
        }
    }
}
