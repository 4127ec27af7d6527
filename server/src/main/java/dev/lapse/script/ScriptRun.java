package dev.lapse.script;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.journal.Journal;
import dev.lapse.loop.WaitingShutdown;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.script.lua.ScriptHost;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a script or function: it runs the script's commands, and answers other clients once it is slow. */
final class ScriptRun implements ScriptHost {
    private static final Logger LOG = LoggerFactory.getLogger(ScriptRun.class);
    private static final long SERVE_PERIOD_NANOS = 1_000_000;
    private static final int KEPT_REPLY_BYTES = 64 * 1024;

    private final Engine engine;
    private final Call call;
    private final Program program;
    private final ScriptRules rules;
    private final Client standIn;
    private final long startNanos;
    private long servedNanos;
    private boolean busy;
    private boolean hasWritten;
    private boolean killed;
    private boolean holdsUpShutdown;

    ScriptRun(Call call, Program program, ScriptRules rules, Client standIn) {
        this.engine = call.engine();
        this.call = call;
        this.program = program;
        this.rules = rules;
        this.standIn = standIn;
        startNanos = engine.host().clock().nanos();
        servedNanos = startNanos;
        standIn.select(call.db());
        standIn.runAs(call.client().principal(), true);
        standIn.session().noTouch = call.client().session().noTouch;
        standIn.reply().useResp3(false);
    }

    @Override
    public Bytes call(Bytes[] words) {
        Buffer replies = standIn.reply().buffer();
        replies.clear(KEPT_REPLY_BYTES);
        Request request = Request.of(Arrays.asList(words));
        Command command = engine.commands().find(request);
        try {
            if (command == null) {
                throw new ErrorReply("ERR Unknown Redis command called from script");
            }
            rules.checkCommand(standIn, command, request, hasWritten);
        } catch (ErrorReply refusal) {
            engine.runner().reject(standIn, command, refusal);
            return replies.view();
        }
        hasWritten |= command.has(Flag.WRITE);
        engine.runner().invoke(standIn, command, request);
        return replies.view();
    }

    @Override
    public void useResp3(boolean resp3) {
        standIn.reply().useResp3(resp3);
    }

    @Override
    public void propagateTo(boolean log, boolean replicas) {
        if (engine.keyspace().role().isInQuorum() && !(log && replicas)) {
            throw ErrorReply.notInQuorum("redis.set_repl", "all members have the same data");
        }
        engine.keyspace().journal().restrict((log ? Journal.LOG : 0) | (replicas ? Journal.REPLICAS : 0));
    }

    @Override
    public boolean permits(Bytes[] words) {
        Request request = Request.of(Arrays.asList(words));
        Command command = engine.commands().find(request);
        if (command == null) {
            throw new ErrorReply("ERR Invalid command passed to redis.acl_check_cmd()");
        }
        if (!command.accepts(request.count())) {
            throw new ErrorReply("ERR Wrong number of args for redis.acl_check_cmd()");
        }
        return standIn.principal().permits(standIn.database().index(), command, request);
    }

    @Override
    public @Nullable String poll() {
        long nowNanos = engine.host().clock().nanos();
        long thresholdMillis = engine.config().get(ServerSettings.BUSY_REPLY_THRESHOLD);
        if (!busy && thresholdMillis > 0 && elapsedMillis(nowNanos) >= thresholdMillis) {
            LOG.warn("Script {} is still running after {} ms", name(), elapsedMillis(nowNanos));
            busy = true;
            engine.obstacles().set(Obstacle.BUSY, busyError());
        }
        if (busy && nowNanos - servedNanos >= SERVE_PERIOD_NANOS) {
            servedNanos = nowNanos;
            engine.serveWhileBusy();
            giveWayToShutdown();
        }
        if (busy && engine.lifecycle().isStopped()) {
            return "ERR Script ended because the server is shutting down";
        }
        return killed ? "ERR Script killed by user with SCRIPT KILL..." : null;
    }

    /** After a write the data cannot be saved until the script ends, so then it is all or nothing. */
    private void giveWayToShutdown() {
        WaitingShutdown shutdown = engine.lifecycle().waitingShutdown();
        if (shutdown == null) {
            return;
        }
        if (!hasWritten && !rules.isReplay()) {
            killed = true;
        } else if (shutdown.mayStopAtOnce()) {
            engine.lifecycle().stop();
        } else if (!holdsUpShutdown) {
            holdsUpShutdown = true;
            LOG.warn(
                    "The shutdown waits for script {}, which has written. SHUTDOWN NOSAVE stops without saving.",
                    name());
        }
    }

    /** Undoes what the run changed about the server's state. */
    void end() {
        if (busy) {
            engine.obstacles().set(Obstacle.BUSY, null);
        }
        standIn.reply().buffer().clear(KEPT_REPLY_BYTES);
        if (busy && engine.lifecycle().isStopped()) {
            // Half a script must not outlive the server in the log or on a replica.
            engine.keyspace().journal().abandonUnit();
        } else {
            propagateTo(true, true);
        }
    }

    /** Handles {@code SCRIPT KILL} or, for a function, {@code FUNCTION KILL}. */
    void kill(boolean function) {
        if (rules.isReplay()) {
            throw new ErrorReply("UNKILLABLE The busy script was sent by a master instance in the context of"
                    + " replication and cannot be killed.");
        }
        if (hasWritten) {
            throw new ErrorReply("UNKILLABLE Sorry the script already executed write commands against the dataset."
                    + " You can either wait the script termination or kill the server in a hard way using the"
                    + " SHUTDOWN NOSAVE command.");
        }
        requireKind(function);
        killed = true;
    }

    void requireKind(boolean function) {
        if (function != program.target().isFunction()) {
            throw new ErrorReply(busyError());
        }
    }

    private String busyError() {
        return "BUSY Redis is busy running a script. You can only call "
                + (program.target().isFunction() ? "FUNCTION" : "SCRIPT") + " KILL or SHUTDOWN NOSAVE.";
    }

    String name() {
        return program.target().name();
    }

    List<Bytes> request() {
        return call.args(0);
    }

    long elapsedMillis(long nowNanos) {
        return TimeUnit.NANOSECONDS.toMillis(nowNanos - startNanos);
    }
}
