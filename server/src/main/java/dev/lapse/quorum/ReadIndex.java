package dev.lapse.quorum;

import dev.lapse.consensus.Consensus;
import dev.lapse.loop.Timers;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A question to the log: how far must this member have applied it to have all that was committed before now? */
final class ReadIndex {
    /** A log that has no leader fails at once, and asking again at once would only spin. */
    private static final long RETRY_MILLIS = 20;

    private final Consensus consensus;
    private final Timers timers;
    private @Nullable CompletableFuture<Long> answer;
    private Timers.@Nullable Timer retry;

    ReadIndex(Consensus consensus, Timers timers) {
        this.consensus = consensus;
        this.timers = timers;
    }

    boolean isOpen() {
        return answer != null;
    }

    void ask() {
        answer = consensus.readIndex();
    }

    void drop() {
        answer = null;
        if (retry != null) {
            retry.cancel();
            retry = null;
        }
    }

    /** Whether the data at this index meets the answer, which ends the question. One that has failed is asked again. */
    boolean isMetBy(long appliedIndex) {
        if (answer == null || !answer.isDone() || retry != null) {
            return false;
        }
        if (answer.isCompletedExceptionally()) {
            retry = timers.after(RETRY_MILLIS, () -> {
                retry = null;
                ask();
            });
            return false;
        }
        boolean met = answer.join() <= appliedIndex;
        answer = met ? null : answer;
        return met;
    }
}
