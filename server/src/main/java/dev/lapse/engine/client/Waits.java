package dev.lapse.engine.client;

import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The clients that wait for their writes to get further than the watermark demands: to a disk, or to replicas. */
public final class Waits {
    /** How far a client wants its writes to have got. */
    public interface Goal {
        /** Throws an {@link ErrorReply} if it can no longer be reached. */
        boolean isReached();

        /** Replies with how far they have got. */
        void report(Reply reply);
    }

    private final Map<Goal, Suspension> waits = new LinkedHashMap<>();

    /** Suspends the client until the goal is reached, or for at most a time, where 0 is for ever. */
    public void await(Client client, Goal goal, long timeoutMillis) {
        waits.put(goal, client.suspend(timeoutMillis, goal::report, () -> waits.remove(goal)));
    }

    public boolean isEmpty() {
        return waits.isEmpty();
    }

    /** Ends every wait, for a node that has become a replica. */
    public void demote() {
        List.copyOf(waits.values()).forEach(Suspension::failAsDemoted);
    }

    void endThoseOver() {
        if (!waits.isEmpty()) {
            new LinkedHashMap<>(waits).forEach(Waits::endIfOver);
        }
    }

    private static void endIfOver(Goal goal, Suspension suspension) {
        try {
            if (goal.isReached()) {
                suspension.resume(goal::report);
            }
        } catch (ErrorReply e) {
            suspension.fail(e.text());
        }
    }
}
