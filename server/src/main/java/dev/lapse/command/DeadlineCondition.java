package dev.lapse.command;

import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Deadlines;
import java.util.Set;

/** A test of the present deadline of a key or field, before it gets another. No deadline counts as the latest. */
public enum DeadlineCondition {
    NX,
    XX,
    GT,
    LT;

    public static void requireCompatible(Set<DeadlineCondition> conditions) {
        if (conditions.contains(NX) && conditions.size() > 1) {
            throw new ErrorReply("ERR NX and XX, GT or LT options at the same time are not compatible");
        }
        if (conditions.contains(GT) && conditions.contains(LT)) {
            throw new ErrorReply("ERR GT and LT options at the same time are not compatible");
        }
    }

    public static boolean allHold(Set<DeadlineCondition> conditions, long current, long wanted) {
        for (DeadlineCondition condition : conditions) {
            if (!condition.holds(current, wanted)) {
                return false;
            }
        }
        return true;
    }

    private boolean holds(long current, long wanted) {
        return switch (this) {
            case NX -> current == Deadlines.NEVER;
            case XX -> current != Deadlines.NEVER;
            case GT -> wanted > current;
            case LT -> wanted < current;
        };
    }
}
