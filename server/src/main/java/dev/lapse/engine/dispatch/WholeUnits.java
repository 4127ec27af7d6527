package dev.lapse.engine.dispatch;

import dev.lapse.bytes.NoRoomException;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Transaction;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.memory.Reclaimer;
import dev.lapse.engine.pubsub.PubSub;
import dev.lapse.engine.table.Flag;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Savepoint;
import dev.lapse.resp.Request;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that want of memory never leaves half of a script or transaction behind.
 *
 * <p>With the budget's reserve at hand there is nothing to do. Nearer the limit the unit runs behind a {@link
 * Savepoint}, with its messages held back, and if it is refused memory after a change it is taken back whole. On a full
 * server that is what tells a script that pops a job and records it from one that only pops.
 */
public final class WholeUnits {
    /** Effects and replies are single arrays, and a write that has begun must not reach their limit. */
    private static final int MAX_UNIT_BYTES = 1 << 30;

    private final Keyspace keyspace;
    private final Savepoint savepoint;
    private final MemoryBudget budget;
    private final Reclaimer reclaimer;
    private final PubSub pubSub;
    private boolean full;
    private boolean transaction;
    private boolean doomed;

    public WholeUnits(Keyspace keyspace, MemoryBudget budget, Reclaimer reclaimer, PubSub pubSub) {
        this.keyspace = keyspace;
        this.savepoint = keyspace.savepoint();
        this.budget = budget;
        this.reclaimer = reclaimer;
        this.pubSub = pubSub;
    }

    /** Call it when the running unit is refused memory. A script that has changed nothing may deal with that itself. */
    public void noteRefusal() {
        reclaimer.noteRefusal();
        doomed |= savepoint.isOpen() && (transaction || savepoint.hasChanges());
    }

    /** Returns whether the unit needs {@link #end}. */
    boolean begin(Client client, Request request) {
        Transaction queued = client.transaction();
        if (budget.hasReserve() && reclaimer.mayKeep(0)) {
            return false;
        }
        if (queued != null && !(queued.isReversible() && queued.mayWrite())) {
            return false;
        }
        transaction = queued != null;
        full = !reclaimer.mayKeep(queued == null ? MemoryBudget.weightOf(request) : queued.bytes());
        savepoint.open();
        pubSub.holdMessages();
        return true;
    }

    /** Keeps the unit's changes, or takes them back and returns the error that the client gets instead. */
    @Nullable
    String end() {
        boolean kept = !doomed;
        full = false;
        doomed = false;
        if (kept) {
            savepoint.keepChanges();
        } else {
            savepoint.rollBack();
            keyspace.journal().abandonUnit();
        }
        pubSub.releaseMessages(kept);
        String cause = MemoryBudget.refusal().text();
        return kept ? null : transaction ? "EXECABORT Transaction discarded because of: " + cause : cause;
    }

    /** Checks a write that no admission has seen: one in a transaction, a script, the primary's stream or the log. */
    void checkWrite(Call call) {
        long bytes = MemoryBudget.weightOf(call.request);
        boolean adds = call.command.has(Flag.DENYOOM);
        boolean tooLong = call.nested
                && Math.max(
                                keyspace.journal().unitBytes(),
                                call.reply().buffer().length())
                        > MAX_UNIT_BYTES;
        if (doomed || tooLong || (adds && (full || !hasRoomToGoOn(bytes, budget.effectBytes(bytes))))) {
            throw new NoRoomException(bytes);
        }
    }

    boolean hasRoomToWork(long heapBytes) {
        return budget.hasRoomToWork(heapBytes);
    }

    boolean hasRoomToGoOn(long pageBytes, long heapBytes) {
        return keyspace.actor() == Actor.REPLAY
                ? budget.hasRoomToReplay(pageBytes, heapBytes)
                : budget.hasRoomToGoOn(pageBytes, heapBytes);
    }
}
