package dev.lapse.loop;

import dev.lapse.host.Clock;

/** The time that background work may take before clients are served again. */
public final class TimeSlice {
    /** What work returns when it has nothing to do until something happens. */
    public static final long IDLE = Long.MAX_VALUE;

    /** Ends a slice even under a test's clock, which does not move by itself. */
    private static final int MAX_STEPS = 1024;

    private final Clock clock;
    private long lengthNanos;
    private long endNanos;
    private int steps;

    public TimeSlice(Clock clock) {
        this.clock = clock;
    }

    /** The time runs from the first {@link #isOver()}, so work that has nothing to do reads no clock. */
    public TimeSlice lasting(long nanos) {
        lengthNanos = nanos;
        steps = 0;
        return this;
    }

    /** It reads the clock, so ask after every few dozen small steps. */
    public boolean isOver() {
        long nowNanos = clock.nanos();
        if (steps++ == 0) {
            endNanos = nowNanos + lengthNanos;
        }
        return steps > MAX_STEPS || nowNanos - endNanos >= 0;
    }
}
