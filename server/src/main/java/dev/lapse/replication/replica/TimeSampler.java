package dev.lapse.replication.replica;

import dev.lapse.replication.stream.Context;
import java.util.concurrent.TimeUnit;

/** Asks the primary for its time, again and again. */
final class TimeSampler {
    private static final int PERIOD_SECONDS = 1;
    private static final int PERIOD_WHILE_DENIED_SECONDS = 60;
    private static final long STEP_MICROS = 100_000;

    private final Context context;
    private final PrimaryClock clock;
    private long askedNanos;
    private long askedWallMicros;

    /** The handshake has just taken a sample. */
    TimeSampler(Context context, PrimaryClock clock) {
        this.context = context;
        this.clock = clock;
        noteAsked();
    }

    void askIfDue(SideChannel channel) {
        if (clock.isInUse() && isDue()) {
            noteAsked();
            channel.ask(this::takeAnswer, "TIME");
        }
    }

    /** When this machine's clock has stepped, the offset is wrong until the next sample, so that cannot wait. */
    private boolean isDue() {
        int periodSeconds = clock.isDenied() ? PERIOD_WHILE_DENIED_SECONDS : PERIOD_SECONDS;
        return context.secondsSince(askedNanos) >= periodSeconds || hasStepped();
    }

    private boolean hasStepped() {
        if (context.engine().host().clock().isFrozen()) {
            return wallMicros() != askedWallMicros;
        }
        long elapsedMicros = TimeUnit.NANOSECONDS.toMicros(context.nanos() - askedNanos);
        return Math.abs(wallMicros() - askedWallMicros - elapsedMicros) > STEP_MICROS;
    }

    private void takeAnswer(String reply) {
        // If the primary shares this machine's clock, its answer may be from before the step.
        if (!hasStepped()) {
            clock.takeAnswer(reply, askedNanos);
        }
    }

    private void noteAsked() {
        askedNanos = context.nanos();
        askedWallMicros = wallMicros();
    }

    private long wallMicros() {
        return context.engine().host().clock().micros();
    }
}
