package dev.lapse;

import dev.lapse.host.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * Another clock's wall time, plus a shift that any thread may change. Monotonic time is left alone, so no shift makes a
 * peer look silent or a client idle.
 */
final class ShiftedClock implements Clock {
    /** Far inside what microseconds since the epoch can hold. */
    private static final Duration MAX_SHIFT = Duration.ofDays(365_000);

    private final Clock base;
    private volatile long shiftMicros;

    ShiftedClock(Clock base) {
        this.base = base;
    }

    synchronized void shift(Duration amount) {
        setShift(amount.plus(shiftMicros, ChronoUnit.MICROS));
    }

    synchronized void setShift(Duration shift) {
        if (shift.compareTo(MAX_SHIFT) > 0 || shift.plusMillis(base.millis()).isNegative()) {
            throw new IllegalArgumentException("the clock cannot go before 1970 or over 1,000 years ahead: " + shift);
        }
        shiftMicros = TimeUnit.MICROSECONDS.convert(shift);
    }

    @Override
    public long micros() {
        return base.micros() + shiftMicros;
    }

    @Override
    public long nanos() {
        return base.nanos();
    }
}
