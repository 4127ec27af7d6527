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

    /** Visits {@link #length} of the {@link #indexes}. */
    public static void forEachIndex(long count, int size, RandomGenerator random, IntConsumer visitor) {
        IntSupplier indexes = indexes(count, size, random);
        for (long left = length(count, size); left > 0; left--) {
            visitor.accept(indexes.getAsInt());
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

    /** Indexes below {@code size}. A count that covers the whole collection gets them in order, as in Redis. */
    private static IntSupplier indexes(long count, int size, RandomGenerator random) {
        if (count < 0) {
            return () -> random.nextInt(size);
        }
        return new Draw(size, count < size, random);
    }

    /** A Fisher-Yates shuffle that records only what it has displaced, so a few draws from a large range are cheap. */
    private static final class Draw implements IntSupplier {
        private final Map<Integer, Integer> displaced = new HashMap<>();
        private final int size;
        private final boolean shuffled;
        private final RandomGenerator random;
        private int drawn;

        Draw(int size, boolean shuffled, RandomGenerator random) {
            this.size = size;
            this.shuffled = shuffled;
            this.random = random;
        }

        @Override
        public int getAsInt() {
            int first = drawn++;
            if (!shuffled) {
                return first;
            }
            int place = random.nextInt(first, size);
            int index = displaced.getOrDefault(place, place);
            displaced.put(place, displaced.getOrDefault(first, first));
            displaced.remove(first);
            return index;
        }
    }
}
