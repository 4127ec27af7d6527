package dev.lapse.host;

import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** The only source of time. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long millis() {
            return System.currentTimeMillis();
        }

        @Override
        public long micros() {
            Instant now = Instant.now();
            return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
        }

        @Override
        public long nanos() {
            return System.nanoTime();
        }
    };

    /** Wall time since the Unix epoch. It can step either way. */
    long micros();

    default long millis() {
        return micros() / 1000;
    }

    /** Whether wall time moves only when a test moves it. */
    default boolean isFrozen() {
        return false;
    }

    /** Monotonic time from an arbitrary start, for timeouts and durations. */
    long nanos();

    /** Holds the calling thread until this much time has passed. */
    default void sleep(long nanos) {
        try {
            TimeUnit.NANOSECONDS.sleep(nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
