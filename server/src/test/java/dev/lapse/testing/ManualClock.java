package dev.lapse.testing;

import dev.lapse.host.Clock;

/** A clock that moves only when it is told to. */
public final class ManualClock implements Clock {
    public static final long START_MILLIS = 1_800_000_000_000L;

    private long nanos;
    private long nanosPerReading;
    private long wallOffsetMillis;

    @Override
    public long micros() {
        return (START_MILLIS + wallOffsetMillis) * 1000 + nanos / 1000;
    }

    @Override
    public long nanos() {
        nanos += nanosPerReading;
        return nanos;
    }

    @Override
    public void sleep(long elapsed) {
        nanos += elapsed;
    }

    /** Lets time pass inside a command that watches the clock. */
    public void advanceOnEachReading(long elapsedNanos) {
        nanosPerReading = elapsedNanos;
    }

    public void advanceNanos(long elapsed) {
        nanos += elapsed;
    }

    /** Steps the wall time alone, either way. */
    public void step(long millis) {
        wallOffsetMillis += millis;
    }
}
