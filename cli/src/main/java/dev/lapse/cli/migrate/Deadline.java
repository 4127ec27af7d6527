package dev.lapse.cli.migrate;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A moment on the monotonic clock. */
record Deadline(long nanos) {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    static Deadline in(long millis) {
        return new Deadline(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis));
    }

    long millisLeft() {
        return TimeUnit.NANOSECONDS.toMillis(nanos - System.nanoTime());
    }

    boolean hasPassed() {
        return nanos - System.nanoTime() <= 0;
    }

    /** Whether the condition came true in time. An interrupt stays pending, as these waits must not be cut short. */
    boolean await(BooleanSupplier condition) {
        boolean interrupted = false;
        try {
            while (!condition.getAsBoolean()) {
                if (hasPassed()) {
                    return false;
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(POLL_NANOS);
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
