package dev.lapse.loop;

import dev.lapse.host.Clock;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/** Runs actions between commands, at moments of the monotonic clock. */
public final class Timers {
    /** Far enough to be never, and near enough to add to the clock. */
    private static final long MAX_DELAY_NANOS = Long.MAX_VALUE / 4;

    public final class Timer {
        private final long sequence = created++;
        private final Runnable action;
        private long dueNanos;
        private boolean isTimeout;

        private Timer(long dueNanos, Runnable action) {
            this.dueNanos = dueNanos;
            this.action = action;
        }

        public long remainingMillis() {
            return TimeUnit.NANOSECONDS.toMillis(dueNanos - (clock.nanos() - originNanos));
        }

        public void cancel() {
            pending.remove(this);
        }
    }

    private final Clock clock;
    private final long originNanos;
    private final TreeSet<Timer> pending = new TreeSet<>(
            Comparator.<Timer>comparingLong(timer -> timer.dueNanos).thenComparingLong(timer -> timer.sequence));
    private long created;

    public Timers(Clock clock) {
        this.clock = clock;
        this.originNanos = clock.nanos();
    }

    public Timer after(long millis, Runnable action) {
        return at(clock.nanos() - originNanos + nanosOf(millis), action);
    }

    /** For a wait whose length a client chose. Unlike the server's own timers it follows a clock that a test moves. */
    public Timer timeout(long millis, Runnable action) {
        Timer timer = after(millis, action);
        timer.isTimeout = true;
        return timer;
    }

    /**
     * Repeats for as long as the server runs. Beats fall on multiples of the period, so that an idle server wakes once
     * for all of them. Those that were missed are not made up.
     */
    public void every(long millis, Runnable action) {
        long periodNanos = nanosOf(millis);
        at((Math.floorDiv(clock.nanos() - originNanos, periodNanos) + 1) * periodNanos, () -> {
            every(millis, action);
            action.run();
        });
    }

    public void shortenTimeouts(long millis) {
        for (Timer timer : pending.stream().filter(timer -> timer.isTimeout).toList()) {
            pending.remove(timer);
            timer.dueNanos -= nanosOf(millis);
            pending.add(timer);
        }
    }

    public void runDue(long nowNanos) {
        while (nanosUntilNext(nowNanos) == 0) {
            Timer timer = pending.first();
            timer.cancel();
            timer.action.run();
        }
    }

    public long nanosUntilNext(long nowNanos) {
        return pending.isEmpty() ? TimeSlice.IDLE : Math.max(0, pending.first().dueNanos - (nowNanos - originNanos));
    }

    private Timer at(long dueNanos, Runnable action) {
        Timer timer = new Timer(dueNanos, action);
        pending.add(timer);
        return timer;
    }

    private static long nanosOf(long millis) {
        return Math.min(TimeUnit.MILLISECONDS.toNanos(millis), MAX_DELAY_NANOS);
    }
}
