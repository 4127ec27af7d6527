package dev.lapse.lua.library;

import dev.lapse.lua.Arguments;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.Values;
import java.util.Random;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** {@code math.random}. It is POSIX's {@code lrand48}, as in Redis, so a seed gives the same numbers there and here. */
final class RandomLibrary {
    /** {@link Random} is the same generator, but mixes this into its seed. */
    private static final long SCRAMBLER = 0x5DEECE66DL;

    private static final long SEED_LOW_BITS = 0x330E;

    private final RandomGenerator seeds;
    private @Nullable Random generator;

    RandomLibrary(RandomGenerator seeds) {
        this.seeds = seeds;
    }

    /** Forgets the seed, so that one script cannot choose the numbers of the next. */
    void reset() {
        generator = null;
    }

    void defineIn(Library library) {
        library.defineNumeric("random", this::random);
        library.define("randomseed", arguments -> {
            generator = new Random((arguments.integer(1) << 16 | SEED_LOW_BITS) ^ SCRAMBLER);
            return Values.NONE;
        });
    }

    private double random(Arguments arguments) {
        if (generator == null) {
            generator = new Random(seeds.nextLong() ^ SCRAMBLER);
        }
        double fraction = (double) ((generator.nextInt() >>> 1) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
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
