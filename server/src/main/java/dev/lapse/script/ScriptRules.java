package dev.lapse.script;

import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.Router;
import dev.lapse.engine.memory.Reclaimer;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.engine.table.Obstacles;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.script.lua.ScriptFlag;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one run may do. A script that declares flags is judged before it starts. One that does not is judged command by
 * command, until its first write: to refuse a later one would leave it half done.
 */
final class ScriptRules {
    private final Reclaimer reclaimer;
    private final Obstacles obstacles;
    private final Program program;
    private final boolean calledReadOnly;
    private final @Nullable Router router;
    private final @Nullable Call confinedTo;
    private final boolean replay;
    private final boolean outOfMemory;

    ScriptRules(Call call, Program program) {
        this.program = program;
        router = isReplay(call.client()) ? null : call.engine().dispatcher().router();
        confinedTo = program.flags() == null || program.declares(ScriptFlag.ALLOW_CROSS_SLOT_KEYS) ? null : call;
        reclaimer = call.engine().reclaimer();
        obstacles = call.engine().obstacles();
        calledReadOnly = call.command().has(Flag.READONLY);
        replay = isReplay(call.client());
        outOfMemory = !replay && !program.declares(ScriptFlag.ALLOW_OOM) && reclaimer.isExhausted();
    }

    /** The flags by which the engine admits, or pauses, a command that runs a script with these declarations. */
    static int commandFlags(int usual, @Nullable Set<ScriptFlag> declared) {
        if (declared == null) {
            return usual;
        }
        boolean writes = !declared.contains(ScriptFlag.NO_WRITES);
        return (usual & ~(Flag.STALE.bit() | Flag.MAY_REPLICATE.bit()))
                | (writes ? Flag.WRITE.bit() : 0)
                | (writes && !declared.contains(ScriptFlag.ALLOW_OOM) ? Flag.DENYOOM.bit() : 0)
                | (declared.contains(ScriptFlag.ALLOW_STALE) ? Flag.STALE.bit() : 0);
    }

    static boolean isReplay(Client caller) {
        return caller.kind() == Client.Kind.PRIMARY || caller.kind() == Client.Kind.LOG;
    }

    /** Whether the script came from the primary or the log, so that nothing may refuse it. */
    boolean isReplay() {
        return replay;
    }

    /** Admission has seen the flags already, unless the script was loaded in the transaction that runs it. */
    void checkStart() {
        if (router != null && program.declares(ScriptFlag.NO_CLUSTER)) {
            throw new ErrorReply("ERR Can not run script on cluster, 'no-cluster' flag is set.");
        }
        if (!program.declares(ScriptFlag.ALLOW_STALE)) {
            refuseIf(Obstacle.STALE);
        }
        if (program.flags() == null || program.declares(ScriptFlag.NO_WRITES)) {
            return;
        }
        checkWritable();
        if (calledReadOnly) {
            throw new ErrorReply("ERR Can not execute a script with write flag using *_ro command.");
        }
        if (outOfMemory) {
            throw new ErrorReply(
                    "OOM allow-oom flag is not set on the script, can not run it when used memory > 'maxmemory'");
        }
    }

    void checkCommand(Client standIn, Command command, Request request, boolean hasWritten) {
        if (!command.accepts(request.count())) {
            throw new ErrorReply("ERR Wrong number of args calling Redis command from script");
        }
        if (command.has(Flag.NOSCRIPT)) {
            throw new ErrorReply("ERR This Redis command is not allowed from script");
        }
        if (program.declares(ScriptFlag.ALLOW_STALE) && !command.has(Flag.STALE) && errorOf(Obstacle.STALE) != null) {
            throw new ErrorReply("ERR Can not execute the command on a stale replica");
        }
        authorize(standIn, command, request);
        if (router != null) {
            router.checkInScript(confinedTo, command, request);
        }
        boolean readOnly = calledReadOnly || program.declares(ScriptFlag.NO_WRITES);
        if (readOnly && (command.has(Flag.WRITE) || command.has(Flag.MAY_REPLICATE))) {
            throw new ErrorReply("ERR Write commands are not allowed from read-only scripts.");
        }
        if (!hasWritten && command.has(Flag.WRITE)) {
            checkWritable();
        }
        if (!hasWritten && outOfMemory && command.has(Flag.DENYOOM)) {
            throw reclaimer.refusal();
        }
    }

    private static void authorize(Client standIn, Command command, Request request) {
        try {
            standIn.principal().authorize(standIn, command, request);
        } catch (ErrorReply denied) {
            throw new ErrorReply("ERR ACL failure in script: " + denied.text().replaceFirst("^NOPERM ", ""));
        }
    }

    private void checkWritable() {
        refuseIf(Obstacle.READ_ONLY);
        refuseIf(Obstacle.DISK_FAILING);
        refuseIf(Obstacle.TOO_FEW_REPLICAS);
    }

    private void refuseIf(Obstacle obstacle) {
        String error = errorOf(obstacle);
        if (error != null) {
            throw new ErrorReply(error);
        }
    }

    private @Nullable String errorOf(Obstacle obstacle) {
        return replay ? null : obstacles.errorOf(obstacle);
    }
}
