package dev.lapse.testing;

import dev.lapse.host.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** For servers on their own threads: a clock that runs, and that a test can put forward in place of waiting. */
public final class SkippingClock implements Clock {
    private final AtomicLong skippedNanos = new AtomicLong();

    @Override
    public long micros() {
        return SYSTEM.micros() + skippedNanos.get() / 1000;
    }

    @Override
    public long nanos() {
        return SYSTEM.nanos() + skippedNanos.get();
    }

    public void skip(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }
}
