package dev.lapse.simulation;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The source of all of a simulation's choices. */
public final class Dice implements RandomGenerator {
    private final SplittableRandom random;

    public Dice(long seed) {
        random = new SplittableRandom(seed).split();
    }

    @Override
    public long nextLong() {
        return random.nextLong();
    }

    public boolean oneIn(int times) {
        return nextInt(times) == 0;
    }

    public <T> T among(List<T> choices) {
        return choices.get(nextInt(choices.size()));
    }

    /** From one to the most, with each order of magnitude as likely as the next. */
    public int upTo(int most) {
        return (int) StrictMath.pow(most + 1, nextDouble());
    }
}
