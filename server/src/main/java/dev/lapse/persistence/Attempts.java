package dev.lapse.persistence;

import dev.lapse.host.Clock;
import java.util.concurrent.TimeUnit;

/** The record of a job that is done again and again, for {@code INFO} and for pausing after a failure. */
final class Attempts {
    private static final long MAX_PAUSE_SECONDS = 32;

    private final Clock clock;
    private boolean running;
    private long startNanos;
    private long endNanos;
    private long lastSeconds = -1;
    private long count;
    private long failuresInARow;

    Attempts(Clock clock) {
        this.clock = clock;
    }

    void begin() {
        running = true;
        startNanos = clock.nanos();
        count++;
    }

    void end(boolean succeeded) {
        lastSeconds = runningSeconds();
        failuresInARow = succeeded ? 0 : failuresInARow + 1;
        endNanos = clock.nanos();
        running = false;
    }

    /** It counts as neither a success nor a failure. */
    void cancel() {
        running = false;
    }

    /** The pause doubles with each failure, and is longer than the attempt, so that a bad disk is not kept busy. */
    boolean mayStartUnasked() {
        long pauseSeconds = Math.min(MAX_PAUSE_SECONDS, Math.max(lastSeconds, 1L << Math.min(failuresInARow - 1, 3)));
        return !running && (failuresInARow == 0 || secondsSince(endNanos) >= pauseSeconds);
    }

    long runningSeconds() {
        return running ? secondsSince(startNanos) : -1;
    }

    long lastSeconds() {
        return lastSeconds;
    }

    long count() {
        return count;
    }

    void resetCount() {
        count = 0;
    }

    long failuresInARow() {
        return failuresInARow;
    }

    String status() {
        return failuresInARow == 0 ? "ok" : "err";
    }

    private long secondsSince(long nanos) {
        return TimeUnit.NANOSECONDS.toSeconds(clock.nanos() - nanos);
    }
}
