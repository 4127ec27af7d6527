package dev.lapse;

import dev.lapse.host.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * Another clock's wall time, which any thread may shift or freeze. Monotonic time is left alone, so no shift makes a
 * peer look silent or a client idle, and a frozen server still runs its timers.
 */
final class ShiftedClock implements Clock {
    /** Far inside what microseconds since the epoch can hold. */
    private static final Duration MAX_SHIFT = Duration.ofDays(365_000);

    private static final long RUNNING = -1;

    /** @param frozenMicros what stands in for the other clock's time, or {@link #RUNNING} */
    private record Setting(long shiftMicros, long frozenMicros) {}

    private final Clock base;
    private volatile Setting setting = new Setting(0, RUNNING);

    ShiftedClock(Clock base) {
        this.base = base;
    }

    synchronized void shift(Duration amount) {
        setShift(amount.plus(setting.shiftMicros(), ChronoUnit.MICROS));
    }

    synchronized void setShift(Duration shift) {
        if (shift.compareTo(MAX_SHIFT) > 0 || shift.plusMillis(base.millis()).isNegative()) {
            throw new IllegalArgumentException("the clock cannot go before 1970 or over 1,000 years ahead: " + shift);
        }
        setting = new Setting(TimeUnit.MICROSECONDS.convert(shift), setting.frozenMicros());
    }

    /** At the next whole millisecond, since deadlines have no finer unit. */
    synchronized void freeze() {
        if (setting.frozenMicros() == RUNNING) {
            setting = new Setting(setting.shiftMicros(), (millis() + 1) * 1000 - setting.shiftMicros());
        }
    }

    synchronized void unfreeze() {
        if (setting.frozenMicros() != RUNNING) {
            setting = new Setting(micros() - base.micros(), RUNNING);
        }
    }

    @Override
    public boolean isFrozen() {
        return setting.frozenMicros() != RUNNING || base.isFrozen();
    }

    @Override
    public long micros() {
        Setting present = setting;
        return (present.frozenMicros() == RUNNING ? base.micros() : present.frozenMicros()) + present.shiftMicros();
    }

    @Override
    public long nanos() {
        return base.nanos();
    }
}
