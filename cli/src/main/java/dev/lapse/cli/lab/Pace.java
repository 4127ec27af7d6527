package dev.lapse.cli.lab;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * All of the lab's waiting. Once it is cancelled every wait throws {@link CancellationException}. A flag rather than an
 * interrupt stops the lab, so that Ctrl-C cannot break into the clean-up that it is meant to trigger.
 */
final class Pace {
    private static final long POLL_MILLIS = 10;

    private final CountDownLatch cancelled = new CountDownLatch(1);

    /** Monotonic, from an arbitrary start. */
    static long nowMillis() {
        return System.nanoTime() / 1_000_000;
    }

    void cancel() {
        cancelled.countDown();
    }

    void check() {
        sleep(0);
    }

    void sleepUntil(long momentMillis) {
        sleep(momentMillis - nowMillis());
    }

    void sleep(long millis) {
        try {
            if (cancelled.await(millis, TimeUnit.MILLISECONDS)) {
                throw new CancellationException();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    /** Returns whether the condition came true in time. */
    boolean within(long millis, BooleanSupplier condition) {
        long end = nowMillis() + millis;
        while (!condition.getAsBoolean()) {
            if (nowMillis() > end) {
                return false;
            }
            sleep(POLL_MILLIS);
        }
        return true;
    }
}
