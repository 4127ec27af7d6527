package dev.lapse.bench.rig;

import java.util.concurrent.TimeUnit;

/** The stopwatch. */
public final class Time {
    private Time() {}

    public static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    public static double millisTaken(Runnable work) {
        long startNanos = System.nanoTime();
        work.run();
        return secondsSince(startNanos) * 1000;
    }

    /** Returns at once if {@code millis} is not positive. */
    public static void sleepMillis(long millis) {
        try {
            TimeUnit.MILLISECONDS.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted", e);
        }
    }
}
