package dev.lapse.persistence;

import dev.lapse.config.ConfigException;
import dev.lapse.config.FsyncPolicy;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.host.Disk;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.DataFolder;
import dev.lapse.persistence.snapshot.Snapshots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the dump and the log of a server that has a disk: from loading, through its timers and settings, to closing. */
final class DumpAndLog {
    static final String LOADING = "LOADING Redis is loading the dataset in memory";

    private static final Logger LOG = LoggerFactory.getLogger(DumpAndLog.class);
    private static final long TICK_MILLIS = 100;

    /** Little data is in before the first client can connect, which spares most of them {@code -LOADING}. */
    private static final long EARLY_LOAD_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final String DUMP_FAILING = "MISCONF Lapse is configured to save RDB snapshots, but it's currently"
            + " unable to persist to disk. Writes are refused until a save succeeds (stop-writes-on-bgsave-error)."
            + " The server's log has the cause.";

    private final Engine engine;
    private final Supplier<ReplicationState> replication;
    private final DataFolder files;
    private final AppendLog log;
    private final LogRewriter rewriter;
    private final Saver saver;
    private @Nullable Startup startup;
    private boolean loaded;
    private boolean dataDropped;
    private boolean logHoldsReplacedData;
    private long loadedKeys;

    DumpAndLog(Engine engine, Disk disk, Snapshots snapshots, Supplier<ReplicationState> replication) {
        this.engine = engine;
        this.replication = replication;
        DiskLane lane = new DiskLane(engine.host().workers());
        files = new DataFolder(disk, engine.config());
        log = new AppendLog(
                engine.config(), engine.keyspace(), lane, this::replicationPosition, this::admitWritesIfSound);
        rewriter = new LogRewriter(
                engine.host(), engine.stats(), engine.config(), files, lane, snapshots, log, this::replicationPosition);
        saver = new Saver(engine, files, snapshots, log, this::replicationPosition, this::admitWritesIfSound);
        engine.chores().add(this::loadSome);
        engine.chores().add(slice -> pauseWhileLogIsOutdated());
        engine.commitPoint().addReader(log);
        engine.lifecycle().onClose(this::close);
    }

    DataFolder files() {
        return files;
    }

    AppendLog log() {
        return log;
    }

    LogRewriter rewriter() {
        return rewriter;
    }

    Saver saver() {
        return saver;
    }

    boolean isLoading() {
        return !loaded;
    }

    /** False while the files hold data that the server does not, and so must stay as they are. */
    boolean maySave() {
        return loaded && !dataDropped;
    }

    void start() {
        try {
            Startup loading = new Startup(engine, files);
            startup = loading;
            engine.obstacles().set(Obstacle.LOADING, LOADING);
            engine.keyspace().holdRemovals();
            TimeSlice slice = new TimeSlice(engine.host().clock()).lasting(EARLY_LOAD_NANOS);
            do {
                load(loading, slice);
            } while (!loaded && !slice.isOver());
        } catch (IOException e) {
            throw explained(e);
        }
    }

    private long loadSome(TimeSlice slice) {
        if (startup == null) {
            return TimeSlice.IDLE;
        }
        try {
            load(startup, slice);
        } catch (IOException e) {
            throw explained(e);
        }
        return 0;
    }

    /** Thrown out of a turn, it stops the server. */
    ConfigException explained(IOException cause) {
        String reason = DataException.reason(cause);
        return new ConfigException(
                cause instanceof DataException
                        ? reason
                        : "Cannot use the data in " + files.disk().describe("") + ": " + reason,
                cause);
    }

    private void load(Startup loading, TimeSlice slice) throws IOException {
        if (!loading.advance(slice)) {
            return;
        }
        loading.finish(log, rewriter);
        startup = null;
        loadedKeys = loading.replay().snapshotKeys();
        goIntoService();
        engine.obstacles().set(Obstacle.LOADING, null);
        replication.get().loaded(loading.replay().position());
        engine.keyspace().releaseRemovals();
    }

    void goIntoService() {
        loaded = true;
        saver.noteSaved(engine.keyspace().changes());
        watchSettings();
        engine.timers().every(TICK_MILLIS, this::tick);
        engine.timers().every(1000, this::syncIfEverySecond);
    }

    private void watchSettings() {
        Path dir = engine.config().get(PersistenceSettings.DIR);
        engine.config().watch(PersistenceSettings.DIR, wanted -> {
            if (!wanted.equals(dir)) {
                throw new ConfigException("dir cannot change while the server runs");
            }
        });
        engine.config().watch(PersistenceSettings.APPENDONLY, this::switchLog);
        engine.keyspace().role().onChange(this::pauseWhileLogIsOutdated);
        engine.config().watch(PersistenceSettings.SAVE, points -> admitWritesIfSound());
        engine.config().watch(PersistenceSettings.STOP_WRITES_ON_BGSAVE_ERROR, stop -> admitWritesIfSound());
    }

    private void switchLog(boolean on) {
        if (on) {
            try {
                files.lockLog();
            } catch (IOException e) {
                throw new ConfigException(DataException.reason(e), e);
            }
            if (maySave()) {
                rewriter.startIfDue();
            }
        } else {
            rewriter.cancel();
            log.detach();
            log.forgetFailure();
        }
    }

    void beforeDataIsDropped() {
        dataDropped = true;
        rewriter.cancel();
        log.detach();
    }

    void beforeDataIsReplaced() {
        dataDropped = false;
        rewriter.cancel();
        log.detach();
        engine.keyspace().countChange();
        rewriter.startIfDue();
        logHoldsReplacedData = true;
        pauseWhileLogIsOutdated();
    }

    /** A replica that is promoted just after a full sync must acknowledge nothing that a crash would take back. */
    private long pauseWhileLogIsOutdated() {
        logHoldsReplacedData = logHoldsReplacedData
                && engine.config().get(PersistenceSettings.APPENDONLY)
                && !log.isWhole()
                && log.failure() == null;
        engine.pause()
                .holdWritesWhile(
                        Pause.Reason.NEW_LOG,
                        logHoldsReplacedData && !engine.keyspace().isReplica());
        return TimeSlice.IDLE;
    }

    private void tick() {
        log.retry();
        if (maySave()) {
            rewriter.startIfDue();
            saver.saveIfDue();
        }
    }

    private void syncIfEverySecond() {
        if (engine.config().get(PersistenceSettings.APPENDFSYNC) == FsyncPolicy.EVERYSEC) {
            log.requestSync();
        }
    }

    /** What a replica's own clients wrote is in no stream. */
    private @Nullable ReplicationPosition replicationPosition() {
        return engine.keyspace().hasLocalWrites() ? null : replication.get().position();
    }

    private void admitWritesIfSound() {
        String refusal = log.failure() == null && saver.isFailing() ? DUMP_FAILING : log.refusal();
        engine.obstacles().set(Obstacle.DISK_FAILING, refusal);
    }

    void describe(Info.Fields fields) {
        saver.describe(fields);
        fields.add("rdb_last_load_keys_loaded", loadedKeys);
        rewriter.describe(fields);
        fields.add("aof_last_write_status", log.failure() == null ? "ok" : "err")
                .add("aof_buffer_length", log.backlogBytes())
                .add("aof_pending_bio_fsync", log.isSyncing());
        if (startup != null) {
            startup.describe(fields);
        }
    }

    private void close() {
        if (engine.lifecycle().hasFailed()) {
            log.abandonFile();
        } else {
            log.settle();
            log.detach();
        }
        try {
            if (startup != null) {
                startup.replay().close();
            }
        } catch (IOException e) {
            LOG.warn("Cannot close a file that was being loaded: {}", DataException.reason(e));
        }
    }
}
