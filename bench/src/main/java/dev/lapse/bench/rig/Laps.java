package dev.lapse.bench.rig;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Times work that is repeated for a while, by one thread at a time. */
public final class Laps {
    private final Histogram nanos = new Histogram(3);
    private final long startNanos = System.nanoTime();
    private final long lengthNanos;
    private long lastNanos;

    public Laps(long millis) {
        lengthNanos = TimeUnit.MILLISECONDS.toNanos(millis);
    }

    /** Notes a lap that has just ended, and returns whether there is time to begin another. */
    boolean end(long beganNanos) {
        lastNanos = System.nanoTime();
        nanos.recordValue(lastNanos - beganNanos);
        return lastNanos - startNanos < lengthNanos;
    }

    long count() {
        return nanos.getTotalCount();
    }

    public double perSecond() {
        return count() * 1e9 / (lastNanos - startNanos);
    }

    public double medianMillis() {
        return nanos.getValueAtPercentile(50) / 1e6;
    }
}
