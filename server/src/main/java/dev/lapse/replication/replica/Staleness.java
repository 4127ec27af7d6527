package dev.lapse.replication.replica;

import dev.lapse.replication.stream.Context;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The time since this replica last knew that it had all that its primary had.
 *
 * <p>Silence on the link proves nothing, since an idle primary is silent too, and neither does traffic, which may be
 * old. So the primary is asked for its offset. Once that much has been applied, the data is as of the question.
 */
public final class Staleness {
    /** For a replica that has never known. It is large so that it passes no one's test for a small value. */
    public static final long NEVER_MILLIS = Integer.MAX_VALUE;

    private static final long LIMIT_MILLIS = 3000;
    private static final int MAX_MARKS = 1024;

    /**
     * Up to this offset, a stream holds all that had been written at that moment.
     *
     * @param streamId null if the primary did not name it, as Redis before 4.0 does not
     * @param caveat null if the primary said so, and otherwise why that had to be inferred
     * @param delay why the moment is earlier than the question, if it is
     */
    record Mark(
            @Nullable String streamId,
            long offset,
            long asOfNanos,
            @Nullable String caveat,
            @Nullable String delay) {}

    private final Context context;
    private final Deque<Mark> ahead = new ArrayDeque<>();
    private @Nullable Mark reached;
    private @Nullable String obstacle;

    Staleness(Context context) {
        this.context = context;
    }

    public long millis() {
        return reached == null
                ? NEVER_MILLIS
                : Math.min(NEVER_MILLIS, TimeUnit.NANOSECONDS.toMillis(context.nanos() - reached.asOfNanos()));
    }

    boolean isStale() {
        return millis() > LIMIT_MILLIS;
    }

    /** Why the figure is inferred from the primary's signs of life, or null if it is measured. */
    public @Nullable String caveat() {
        return reached == null ? null : reached.caveat();
    }

    /** What keeps a replica whose link is up from being fresh. */
    String cause() {
        if (obstacle != null) {
            return obstacle;
        }
        if (reached != null && reached.delay() != null) {
            return reached.delay();
        }
        long missingBytes = ahead.isEmpty()
                ? 0
                : ahead.getLast().offset() - context.history().offset();
        return missingBytes > 0 ? "the primary is " + missingBytes + " bytes ahead" : "the primary does not answer";
    }

    boolean isCatchingUp() {
        return !ahead.isEmpty();
    }

    void expect(Mark mark) {
        if (ahead.size() == MAX_MARKS) {
            ahead.removeLast();
        }
        ahead.addLast(mark);
        obstacle = null;
    }

    /** For an answer that tells nothing of the stream. */
    void blame(String cause) {
        obstacle = cause;
    }

    /** Only while the link is up: before that, the history is not yet this primary's. */
    void passMarks() {
        while (!ahead.isEmpty()) {
            Mark next = ahead.getFirst();
            if (next.streamId() != null
                    && !next.streamId().equalsIgnoreCase(context.history().id())) {
                obstacle = "another server answers at the primary's address";
            } else if (next.offset() <= context.history().offset()) {
                reached = next;
            } else {
                return;
            }
            ahead.removeFirst();
        }
    }

    /** The next link may carry another stream. */
    void linkEnded() {
        ahead.clear();
        obstacle = null;
    }

    void forget() {
        reached = null;
    }
}
