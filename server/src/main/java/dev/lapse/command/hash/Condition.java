package dev.lapse.command.hash;

import dev.lapse.resp.ErrorReply;
import dev.lapse.value.hash.HashValue;
import java.util.Set;

/** A test of a field's present deadline, before it gets another. No deadline counts as the latest. */
enum Condition {
    NX,
    XX,
    GT,
    LT;

    static void requireCompatible(Set<Condition> conditions) {
        if (conditions.contains(NX) && conditions.size() > 1) {
            throw new ErrorReply("ERR NX and XX, GT or LT options at the same time are not compatible");
        }
        if (conditions.contains(GT) && conditions.contains(LT)) {
            throw new ErrorReply("ERR GT and LT options at the same time are not compatible");
        }
    }

    static boolean allHold(Set<Condition> conditions, long current, long wanted) {
        return conditions.isEmpty() || conditions.stream().allMatch(condition -> condition.holds(current, wanted));
    }

    private boolean holds(long current, long wanted) {
        return switch (this) {
            case NX -> current == HashValue.NEVER;
            case XX -> current != HashValue.NEVER;
            case GT -> wanted > current;
            case LT -> wanted < current;
        };
    }
}
