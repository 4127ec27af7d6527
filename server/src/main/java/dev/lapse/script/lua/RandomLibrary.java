package dev.lapse.script.lua;

import java.util.random.RandomGenerator;

/** {@code math.random}. It is POSIX's {@code lrand48}, as in Redis, so a seed gives the same numbers there and here. */
final class RandomLibrary {
    private static final long MULTIPLIER = 0x5DEECE66DL;
    private static final long INCREMENT = 0xB;
    private static final long SEED_LOW_BITS = 0x330E;
    private static final long STATE_MASK = (1L << 48) - 1;

    private final RandomGenerator seeds;
    private boolean seeded;
    private long state;

    RandomLibrary(RandomGenerator seeds) {
        this.seeds = seeds;
    }

    /** Forgets the seed, so that one script cannot choose the numbers of the next. */
    void reset() {
        seeded = false;
    }

    void defineIn(LuaStack stack, JavaFunctions functions) {
        functions.defineNumeric(stack, "random", this::random);
        functions.define(stack, "randomseed", arguments -> {
            seed(arguments.integer(1) << 16 | SEED_LOW_BITS);
            return 0;
        });
    }

    private void seed(long value) {
        state = value;
        seeded = true;
    }

    private double random(Arguments arguments) {
        if (!seeded) {
            seed(seeds.nextLong());
        }
        state = (state * MULTIPLIER + INCREMENT) & STATE_MASK;
        double fraction = (double) ((state >>> 17) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
        int count = arguments.count();
        if (count == 0) {
            return fraction;
        }
        if (count > 2) {
            throw new LuaError("wrong number of arguments");
        }
        long low = count == 1 ? 1 : arguments.integer(1);
        long high = arguments.integer(count);
        if (low > high) {
            throw arguments.bad(count, "interval is empty");
        }
        return Math.floor(fraction * ((double) high - (double) low + 1)) + (double) low;
    }
}
