package dev.lapse.quorum;

import dev.lapse.host.Clock;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Timeline;
import java.util.Optional;

/**
 * The quorum's time, which no member's wall clock can move by more than a slow slew.
 *
 * <p>It runs by the monotonic clock. A follower sets it forward to the time of each entry, and lets it run a little slow, so
 * it is never ahead of the primary's. An heir goes on from there. Only a member that has heard nothing new since it started
 * has to ask its wall clock how long the quorum has stood still, and adds the offset that it had saved.
 */
final class QuorumClock implements Timeline {
    /** One part in this many, 500 in a million, is how fast a primary returns to its wall clock. */
    private static final int SLEW_DIVISOR = 2000;

    /** Enough to stay behind a primary that slews back and whose crystal is slow too. */
    private static final int FOLLOWER_LAG_DIVISOR = 1000;

    /** A saved offset may be off by this much, so a guess from it stays as far behind. */
    private static final long NOTABLE_OFFSET_MILLIS = 100;

    private final Keyspace keyspace;
    private final Clock clock;
    private final MemberFile file;
    private boolean leading;
    private boolean current;
    private long heardReign;
    private long heardSequence;
    private long entryMillis;
    private long baseMicros;
    private long baseNanos;
    private long slewMicros;

    QuorumClock(Keyspace keyspace, Clock clock, MemberFile file) {
        this.keyspace = keyspace;
        this.clock = clock;
        this.file = file;
        rebase(clock.micros());
    }

    /**
     * A follower's time stops at the first deadline that no entry has passed. So TTLs count down, and yet a lock whose
     * renewal is on its way is never shown as free.
     */
    @Override
    public long micros() {
        long micros = runningMicros();
        if (leading) {
            return micros;
        }
        long lastOfDeadline = keyspace.earliestDeadlineUpTo(micros / 1000) * 1000 + 999;
        return Math.max(entryMillis * 1000, Math.min(micros, lastOfDeadline));
    }

    @Override
    public long latestMillis() {
        return leading ? millis() : entryMillis;
    }

    long offsetMillis() {
        return (runningMicros() - clock.micros()) / 1000;
    }

    /**
     * Takes the time of another member's entry, before the data {@linkplain #reach reaches} it.
     *
     * @param recent whether it was committed after this member had caught up
     */
    void hear(Checkpoint entry, boolean recent) {
        if (entry.id().sequence() > heardSequence) {
            long micros = entry.millis() * 1000;
            // An heir may be behind the last primary, and a snapshot may have skipped its claim.
            rebase(entry.id().reign() != heardReign ? micros : Math.max(micros, runningMicros()));
            current |= recent;
        }
    }

    void reach(Checkpoint entry) {
        entryMillis = entry.millis();
        if (entry.id().sequence() > heardSequence) {
            heardReign = entry.id().reign();
            heardSequence = entry.id().sequence();
        }
    }

    /** Settles the time that this member goes on from as the primary, and returns it in milliseconds. */
    long takeOver() {
        long guess = current
                ? 0
                : savedOffset()
                        .map(offset -> clock.micros() + (offset - NOTABLE_OFFSET_MILLIS) * 1000)
                        .orElse(0L);
        rebase(heardSequence == 0 ? clock.micros() : Math.max(Math.max(entryMillis * 1000, runningMicros()), guess));
        return baseMicros / 1000;
    }

    /** For a member that has caught up with a primary that serves. Its last entry is a better guide than any guess. */
    void follow() {
        current = true;
    }

    void lead(boolean leads) {
        rebase(runningMicros());
        leading = leads;
        current |= leads;
    }

    /** Once a second: aims the slew anew, since the wall clock may have stepped, and saves the offset. */
    void review() {
        rebase(runningMicros());
        file.retry();
        long offset = offsetMillis();
        if (current
                && savedOffset()
                        .filter(saved -> Math.abs(saved - offset) < NOTABLE_OFFSET_MILLIS)
                        .isEmpty()) {
            file.set(MemberFile.Field.CLOCK_OFFSET_MS, String.valueOf(offset));
        }
    }

    private Optional<Long> savedOffset() {
        return file.get(MemberFile.Field.CLOCK_OFFSET_MS, Long::parseLong);
    }

    private void rebase(long micros) {
        baseMicros = micros;
        baseNanos = clock.nanos();
        slewMicros = clock.micros() - micros;
    }

    private long runningMicros() {
        long elapsed = (clock.nanos() - baseNanos) / 1000;
        long reach = elapsed / SLEW_DIVISOR;
        long correction = leading ? Math.max(-reach, Math.min(reach, slewMicros)) : -elapsed / FOLLOWER_LAG_DIVISOR;
        return baseMicros + elapsed + correction;
    }
}
