package dev.lapse.persistence;

import dev.lapse.command.Options;
import dev.lapse.command.server.DebugCommands;
import dev.lapse.config.ShutdownFlag;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.Snapshots;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The commands that save, reload and stop. */
final class PersistenceCommands {
    private final @Nullable DumpAndLog dumpAndLog;
    private final Snapshots snapshots;
    private final Shutdown shutdown;

    PersistenceCommands(@Nullable DumpAndLog dumpAndLog, Snapshots snapshots, Shutdown shutdown) {
        this.dumpAndLog = dumpAndLog;
        this.snapshots = snapshots;
        this.shutdown = shutdown;
    }

    void declare(CommandTable table) {
        Family family = table.family(Group.SERVER);
        family.administers("save", "Saves the dump, and replies when it is on disk.", this::save)
                .with(Flag.NO_MULTI);
        family.administers("bgsave [SCHEDULE | CANCEL]", "Starts to save the dump, or gives that up.", this::bgsave);
        family.administers("bgrewriteaof", "Starts to rewrite the log.", this::bgrewriteaof);
        family.add("lastsave", "Returns the Unix time of the last save.", this::lastsave)
                .fast()
                .anyTime()
                .in(Category.ADMIN, Category.DANGEROUS);
        family.administers(
                        "shutdown [NOSAVE|SAVE] [NOW] [FORCE] [ABORT]",
                        "Stops the server once its data is safe.",
                        this::shutdown)
                .anyTime()
                .with(Flag.NO_MULTI, Flag.ALLOW_BUSY);
        DebugCommands.add(
                table,
                "reload [NOSAVE]",
                "Saves the dump and loads it again.",
                call -> reloads(call).dump(call));
        DebugCommands.add(
                table, "loadaof", "Loads the log again.", call -> reloads(call).log(call));
    }

    private void save(Call call) {
        Saver saver = idleSaver();
        requireMayWait(call);
        Suspension waiting = call.suspend();
        saver.save(failure -> {
            if (failure == null) {
                waiting.resume(Reply::ok);
            } else {
                waiting.fail("ERR cannot save: " + DataException.reason(failure));
            }
        });
    }

    private void cancelSave(Call call) {
        String cancelled = dumpAndLog().saver().cancelBackgroundSave();
        if (cancelled == null) {
            throw new ErrorReply("ERR Background saving is currently not in progress or scheduled");
        }
        call.reply().status(cancelled);
    }

    private void bgsave(Call call) {
        if (call.count() == 2 && call.arg(1).is("CANCEL")) {
            cancelSave(call);
            return;
        }
        Options options = new Options(call, 1);
        boolean schedule = options.take("SCHEDULE");
        options.end();
        boolean later = (schedule && snapshots.isBusy()) || !call.mayWait();
        idleSaver().saveInBackground();
        call.reply().status(later ? "Background saving scheduled" : "Background saving started");
    }

    private Saver idleSaver() {
        Saver saver = dumpAndLog().saver();
        if (saver.isRunning()) {
            throw new ErrorReply("ERR Background save already in progress");
        }
        return saver;
    }

    private void bgrewriteaof(Call call) {
        refuseInQuorum(call);
        if (dumpAndLog().rewriter().isRunning()) {
            throw new ErrorReply("ERR Background append only file rewriting already in progress");
        }
        try {
            dumpAndLog().files().lockLog();
        } catch (IOException e) {
            throw new ErrorReply("ERR cannot rewrite the log: " + DataException.reason(e));
        }
        boolean later = snapshots.isBusy() || !call.mayWait();
        dumpAndLog().rewriter().start();
        call.reply().status("Background append only file rewriting " + (later ? "scheduled" : "started"));
    }

    private void lastsave(Call call) {
        call.reply().integer(dumpAndLog == null ? 0 : dumpAndLog.saver().lastSaveSeconds());
    }

    private void shutdown(Call call) {
        Set<ShutdownFlag> flags = EnumSet.noneOf(ShutdownFlag.class);
        boolean abort = false;
        for (Options options = new Options(call, 1); options.hasMore(); ) {
            if (options.take("ABORT")) {
                abort = true;
            } else {
                flags.add(takeFlag(options));
            }
        }
        if (abort ? !flags.isEmpty() : flags.containsAll(Set.of(ShutdownFlag.SAVE, ShutdownFlag.NOSAVE))) {
            throw ErrorReply.syntax();
        }
        if (flags.contains(ShutdownFlag.FAILOVER)) {
            throw new ErrorReply("ERR SHUTDOWN FAILOVER is only supported in cluster mode.");
        }
        if (!abort) {
            beginShutdown(call, flags);
        } else if (shutdown.abort()) {
            call.reply().ok();
        } else {
            throw new ErrorReply("ERR No shutdown in progress.");
        }
    }

    private static ShutdownFlag takeFlag(Options options) {
        for (ShutdownFlag flag : ShutdownFlag.values()) {
            if (flag != ShutdownFlag.DEFAULT && options.take(flag.name())) {
                return flag;
            }
        }
        throw ErrorReply.syntax();
    }

    private void beginShutdown(Call call, Set<ShutdownFlag> flags) {
        String busy = call.engine().obstacles().errorOf(Obstacle.BUSY);
        if (busy != null && !flags.contains(ShutdownFlag.NOSAVE)) {
            throw new ErrorReply(busy);
        }
        if (busy != null) {
            // There is no next turn while a script runs. What it has done so far is in no file.
            call.engine().lifecycle().stop();
            return;
        }
        requireMayWait(call);
        Suspension waiting = call.suspend();
        shutdown.begin(flags, () -> waiting.fail("ERR Errors trying to SHUTDOWN. Check logs."));
    }

    private Reloads reloads(Call call) {
        refuseInQuorum(call);
        requireMayWait(call);
        if (dumpAndLog().isLoading()) {
            throw new ErrorReply(DumpAndLog.LOADING);
        }
        return new Reloads(call.engine(), dumpAndLog());
    }

    private static void refuseInQuorum(Call call) {
        if (call.keyspace().role().isInQuorum()) {
            throw ErrorReply.notInQuorum(call.command().fullName(), "a member keeps its data in the quorum's own log");
        }
    }

    private static void requireMayWait(Call call) {
        if (!call.mayWait()) {
            throw new ErrorReply("ERR Command not allowed inside a transaction");
        }
    }

    private DumpAndLog dumpAndLog() {
        if (dumpAndLog == null) {
            throw new ErrorReply("ERR " + Persistence.NO_DISK);
        }
        return dumpAndLog;
    }
}
