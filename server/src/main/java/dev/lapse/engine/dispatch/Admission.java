package dev.lapse.engine.dispatch;

import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.client.Transaction;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.memory.Reclaimer;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Obstacles;
import dev.lapse.keyspace.Role;
import dev.lapse.loop.TimeSlice;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import org.jspecify.annotations.Nullable;

/** The checks that a client's request passes before it runs or is queued, in Redis's order. */
public final class Admission {
    private final Config config;
    private final Role role;
    private final Obstacles obstacles;
    private final Pause pause;
    private final MemoryBudget budget;
    private final Reclaimer reclaimer;

    private @Nullable Screen screen;

    @Nullable
    Router router;

    public Admission(
            Config config, Role role, Obstacles obstacles, Pause pause, MemoryBudget budget, Reclaimer reclaimer) {
        this.config = config;
        this.role = role;
        this.obstacles = obstacles;
        this.pause = pause;
        this.budget = budget;
        this.reclaimer = reclaimer;
    }

    public void screenWith(Screen last) {
        screen = last;
    }

    /** Writes wait while each of them could make a snapshot hold back more memory than there is. */
    public long holdWritesForSnapshot(TimeSlice unused) {
        pause.holdWritesWhile(Pause.Reason.SNAPSHOT, budget.isPressedBySnapshot());
        return TimeSlice.IDLE;
    }

    /** Throws if the request is refused, and returns false if it has to wait. */
    boolean admit(Client client, Command command, int flags, Request request) {
        if (!command.accepts(request.count())) {
            throw ErrorReply.wrongArity(command.fullName());
        }
        if (Flag.DEBUG_ONLY.isIn(flags) && !client.isPermitted(config.get(ServerSettings.ENABLE_DEBUG_COMMAND))) {
            throw new ErrorReply("ERR DEBUG command not allowed. Start the server with enable-debug-command set to"
                    + " \"local\" and connect from the same machine, or with it set to \"yes\".");
        }
        if (client.needsPassword() && !Flag.NO_AUTH.isIn(flags)) {
            throw new ErrorReply("NOAUTH Authentication required.");
        }
        boolean queueing = client.transaction() != null && !Flag.NOT_QUEUED.isIn(flags);
        if (queueing && Flag.NO_MULTI.isIn(flags)) {
            throw new ErrorReply("ERR Command not allowed inside a transaction");
        }
        client.principal().authorize(client, command, request);
        if (router != null && !router.route(client, command, flags, request)) {
            return false;
        }
        if (router == null && client.session().followsRedirects) {
            Redirection.check(role, pause, client, flags);
        }
        if (!reclaimer.makeRoom() && (queueing || Flag.DENYOOM.isIn(flags))) {
            throw reclaimer.refusal();
        }
        checkMode(client, command, flags);
        obstacles.check(flags);
        if (Flag.WRITE.isIn(flags) || Flag.DENYOOM.isIn(flags) || Flag.MAY_REPLICATE.isIn(flags)) {
            admitWrite(client, command, request, queueing);
        }
        return !pause.holds(client, flags) && (screen == null || queueing || screen.admit(client, command));
    }

    /**
     * Makes room for a write, a script or a transaction, or throws {@code -OOM}. No one can tell what a script will do,
     * so it is let in all the same, to be judged by {@link WholeUnits}.
     */
    private void admitWrite(Client client, Command command, Request request, boolean queueing) {
        if (budget.isPressedBySnapshot()) {
            pause.begin(Pause.Reason.SNAPSHOT, Pause.Scope.WRITES);
            return;
        }
        Transaction transaction = queueing || !command.has(Flag.COMPOUND) ? null : client.transaction();
        long bytes = transaction == null ? MemoryBudget.weightOf(request) : transaction.bytes();
        long effectBytes = budget.effectBytes(bytes);
        int declared = transaction == null ? command.flags() : transaction.declaredFlags();
        boolean admitted;
        if (Flag.DENYOOM.isIn(declared)) {
            admitted = reclaimer.makeRoomToKeep(bytes, effectBytes) && canRunWhole(transaction);
        } else if (Flag.COMPOUND.isIn(declared)) {
            reclaimer.makeRoomInCase(bytes, effectBytes);
            admitted = canRunWhole(transaction);
        } else {
            admitted = effectBytes < MemoryBudget.NOTABLE_BYTES || budget.hasRoomToWork(effectBytes);
        }
        if (!admitted) {
            throw MemoryBudget.refusal();
        }
    }

    private boolean canRunWhole(@Nullable Transaction transaction) {
        return transaction == null || transaction.isReversible() || budget.hasReserve();
    }

    private static void checkMode(Client client, Command command, int flags) {
        if (client.isSubscribed() && !client.reply().isResp3() && !Flag.WHILE_SUBSCRIBED.isIn(flags)) {
            throw new ErrorReply("ERR Can't execute '" + command.fullName() + "': only (P|S)SUBSCRIBE /"
                    + " (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context");
        }
        if ((client.kind() == Client.Kind.REPLICA || client.session().monitoring)
                && (Flag.WRITE.isIn(flags) || Flag.READONLY.isIn(flags) || Flag.MAY_REPLICATE.isIn(flags))) {
            throw new ErrorReply("ERR Replica can't interact with the keyspace");
        }
    }
}
