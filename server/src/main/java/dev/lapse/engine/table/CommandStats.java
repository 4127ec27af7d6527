package dev.lapse.engine.table;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** One command's line in {@code INFO commandstats} and {@code latencystats}. */
public final class CommandStats {
    private static final long LOWEST_NANOS = 128;
    private static final long HIGHEST_NANOS = 1_000_000_000;

    public long calls;
    public long nanos;
    public long rejectedCalls;
    public long failedCalls;

    /** Brief calls whose time is yet to be shared out. */
    public long untimedCalls;

    /** In nanoseconds. Null until a call is timed. */
    public @Nullable Histogram latency;

    public void recordLatency(long elapsedNanos, long count) {
        if (latency == null) {
            latency = new Histogram(LOWEST_NANOS, HIGHEST_NANOS, 2);
        }
        latency.recordValueWithCount(Math.min(elapsedNanos, HIGHEST_NANOS), count);
    }

    public void reset() {
        calls = 0;
        nanos = 0;
        rejectedCalls = 0;
        failedCalls = 0;
        untimedCalls = 0;
        latency = null;
    }
}
