package dev.lapse.persistence;

import dev.lapse.config.PersistenceSettings;
import dev.lapse.config.ShutdownFlag;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Pause;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.snapshot.Snapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops the server without losing data: it pauses writes, lets the replicas catch up, syncs the log and saves the dump.
 * Reads go on meanwhile. If a file cannot be written the server carries on, unless the stop is forced.
 */
final class Shutdown {
    private static final Logger LOG = LoggerFactory.getLogger(Shutdown.class);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private enum Stage {
        NONE,
        REPLICAS,
        LOG,
        DUMP
    }

    private final Engine engine;
    private final Snapshots snapshots;
    private final @Nullable DumpAndLog dumpAndLog;
    private final Supplier<ReplicationState> replication;
    private final List<Runnable> onRefusal = new ArrayList<>();
    private Stage stage = Stage.NONE;
    private Set<ShutdownFlag> flags = Set.of();
    private long startNanos;

    /** Tells the save that this attempt is waiting for from that of one which was aborted. */
    private int attempt;

    Shutdown(
            Engine engine,
            Snapshots snapshots,
            @Nullable DumpAndLog dumpAndLog,
            Supplier<ReplicationState> replication) {
        this.engine = engine;
        this.snapshots = snapshots;
        this.dumpAndLog = dumpAndLog;
        this.replication = replication;
        engine.chores().add(slice -> advance());
    }

    /** From any thread. The flags are read on the engine's. */
    void announce(Supplier<Set<ShutdownFlag>> wanted) {
        engine.lifecycle().setWaitingShutdown(() -> mayStopAtOnce(wanted.get()));
    }

    /** A second request with other flags takes over. A repeated one must not make the save start again. */
    void begin(Set<ShutdownFlag> wanted, Runnable refused) {
        onRefusal.add(refused);
        if (stage != Stage.NONE && wanted.equals(flags)) {
            return;
        }
        LOG.info("Shutting down");
        flags = wanted;
        announce(() -> wanted);
        attempt++;
        startNanos = engine.host().clock().nanos();
        stage = Stage.REPLICAS;
        engine.pause().begin(Pause.Reason.SHUTDOWN, Pause.Scope.WRITES);
        if (!flags.contains(ShutdownFlag.NOW)) {
            replication.get().requestAcknowledgements();
        }
    }

    /** Returns whether there was a shutdown to call off. */
    boolean abort() {
        if (stage == Stage.NONE) {
            return false;
        }
        stage = Stage.NONE;
        attempt++;
        engine.lifecycle().setWaitingShutdown(null);
        engine.pause().end(Pause.Reason.SHUTDOWN);
        List<Runnable> waiting = List.copyOf(onRefusal);
        onRefusal.clear();
        waiting.forEach(Runnable::run);
        return true;
    }

    private long advance() {
        if (stage == Stage.REPLICAS && isDoneWithReplicas()) {
            stage = Stage.LOG;
        }
        if (stage == Stage.LOG) {
            if (dumpAndLog == null || !dumpAndLog.maySave()) {
                engine.lifecycle().stop();
            } else {
                settleLog(dumpAndLog);
            }
        }
        return stage == Stage.NONE ? TimeSlice.IDLE : POLL_NANOS;
    }

    private boolean isDoneWithReplicas() {
        if (flags.contains(ShutdownFlag.NOW) || replication.get().replicasHaveCaughtUp()) {
            return true;
        }
        long waitedSeconds =
                TimeUnit.NANOSECONDS.toSeconds(engine.host().clock().nanos() - startNanos);
        if (waitedSeconds < engine.config().get(PersistenceSettings.SHUTDOWN_TIMEOUT)) {
            return false;
        }
        LOG.warn("Not waiting any longer for the replicas that are behind");
        return true;
    }

    private void settleLog(DumpAndLog files) {
        AppendLog log = files.log();
        boolean forced = flags.contains(ShutdownFlag.FORCE);
        boolean beingRebuilt = engine.config().get(PersistenceSettings.APPENDONLY) && !log.isWhole();
        if (beingRebuilt && log.failure() == null && !forced) {
            return;
        }
        log.settle();
        if (log.failure() != null && !forced) {
            refuse("the log cannot be written");
        } else if (wantsDump(flags)) {
            stage = Stage.DUMP;
            snapshots.cancelAll();
            int waiting = attempt;
            files.saver().save(failure -> saved(waiting, failure));
        } else {
            engine.lifecycle().stop();
        }
    }

    private boolean mayStopAtOnce(Set<ShutdownFlag> wanted) {
        if (dumpAndLog == null || wanted.contains(ShutdownFlag.FORCE)) {
            return true;
        }
        if (!engine.config().get(PersistenceSettings.APPENDONLY)) {
            return !wantsDump(wanted);
        }
        return dumpAndLog.log().isWhole() && dumpAndLog.log().failure() == null && !wanted.contains(ShutdownFlag.SAVE);
    }

    private boolean wantsDump(Set<ShutdownFlag> wanted) {
        return wanted.contains(ShutdownFlag.SAVE)
                || (!wanted.contains(ShutdownFlag.NOSAVE)
                        && !engine.config().get(PersistenceSettings.SAVE).isEmpty());
    }

    private void saved(int waiting, @Nullable IOException failure) {
        if (waiting != attempt) {
            return;
        }
        if (failure == null || flags.contains(ShutdownFlag.FORCE)) {
            engine.lifecycle().stop();
        } else {
            refuse("the dump cannot be saved");
        }
    }

    private void refuse(String reason) {
        LOG.error("Not shutting down: {}. SHUTDOWN FORCE stops the server all the same.", reason);
        abort();
    }
}
