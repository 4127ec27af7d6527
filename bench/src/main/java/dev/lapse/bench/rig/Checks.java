package dev.lapse.bench.rig;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Makes sure that measured work really happened, and waits for it. */
public final class Checks {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private Checks() {}

    public static void check(boolean holds, String fault) {
        if (!holds) {
            throw new IllegalStateException(fault);
        }
    }

    /** Polls every few milliseconds: often enough to time the wait, and seldom enough not to lengthen it. */
    public static void await(String what, BooleanSupplier condition) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            check(System.nanoTime() - startNanos < PATIENCE.toNanos(), "gave up waiting for " + what);
            Time.sleepMillis(5);
        }
    }
}
