package dev.lapse.persistence;

import static java.util.Objects.requireNonNull;

import dev.lapse.config.ConfigException;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.config.ShutdownFlag;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.host.Disk;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.persistence.snapshot.Snapshots;
import dev.lapse.persistence.snapshot.Spools;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way in to this package. {@link #start()} it once the whole server is wired up. */
public final class Persistence implements Durability {
    static final String NO_DISK = "this server keeps its data in memory only: start it with a dir to have files";

    private final Engine engine;
    private final Spools spools;
    private final Snapshots snapshots;
    private final @Nullable DumpAndLog dumpAndLog;
    private final Shutdown shutdown;
    private ReplicationState replication = new ReplicationState() {};
    private boolean dataDropped;

    /** Without a disk the server keeps nothing, whatever its settings say. */
    public Persistence(Engine engine, @Nullable Disk disk) {
        this.engine = engine;
        this.spools = new Spools(engine.budget(), engine.host(), engine.config(), disk);
        this.snapshots = new Snapshots(engine, spools);
        this.dumpAndLog = disk == null ? null : new DumpAndLog(engine, disk, snapshots, () -> replication);
        this.shutdown = new Shutdown(engine, snapshots, dumpAndLog, () -> replication);
        new PersistenceCommands(dumpAndLog, snapshots, shutdown).declare(engine.commands());

        engine.info().add(Info.Section.PERSISTENCE, this::describe);
        engine.lifecycle().onClose(snapshots::abandon);
    }

    public void useReplication(ReplicationState replication) {
        this.replication = replication;
    }

    /** Locks the files and begins to load them. If they are unusable, this or a later turn throws ConfigException. */
    public void start() {
        if (dumpAndLog == null) {
            boolean atStart = engine.config().get(PersistenceSettings.APPENDONLY);
            engine.config().watch(PersistenceSettings.APPENDONLY, on -> {
                if (on && !atStart) {
                    throw new ConfigException(NO_DISK);
                }
            });
            replication.loaded(null);
        } else {
            dumpAndLog.start();
        }
    }

    /** In place of {@link #start()}, for a server whose data is in a log of another kind. It only writes dumps. */
    public void startWithoutData() {
        requireNonNull(dumpAndLog).goIntoService();
        dropData();
    }

    public boolean isLoading() {
        return dumpAndLog != null && dumpAndLog.isLoading();
    }

    public @Nullable Disk disk() {
        return dumpAndLog == null ? null : dumpAndLog.files().disk();
    }

    public Spools spools() {
        return spools;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    /** A loader for a snapshot that is to replace the data. Installing it makes the log start afresh. */
    public SnapshotLoader load(InputStream snapshot) throws IOException {
        return new SnapshotLoader(engine, snapshot, this::replaceData);
    }

    /** Says that the data is, or is about to be, other than what the files hold, and is to be saved again. */
    public void replaceData() {
        dataDropped = false;
        if (dumpAndLog != null) {
            dumpAndLog.beforeDataIsReplaced();
        }
    }

    /**
     * Empties the server to make room for a snapshot. Until one is installed no file is written, so a restart finds the old
     * data.
     */
    public void dropData() {
        stopSaving();
        engine.keyspace().install(engine.keyspace().newDataset());
    }

    /** Writes no file until the data has been replaced. */
    public void stopSaving() {
        dataDropped = true;
        snapshots.cancelAll();
        if (dumpAndLog != null) {
            dumpAndLog.beforeDataIsDropped();
        }
    }

    public boolean isDataDropped() {
        return dataDropped;
    }

    /** Has the commands that need data answered with {@code -LOADING}, or no longer. */
    public void showLoading(boolean loading) {
        engine.obstacles().set(Obstacle.LOADING, loading ? DumpAndLog.LOADING : null);
    }

    @Override
    public boolean isLogOn() {
        return dumpAndLog != null && engine.config().get(PersistenceSettings.APPENDONLY);
    }

    @Override
    public boolean isDurableAt(long position) {
        return dumpAndLog != null && dumpAndLog.log().isDurableAt(position);
    }

    /** In the background, whatever {@code appendfsync} says. */
    @Override
    public void requestSync() {
        if (dumpAndLog != null) {
            dumpAndLog.log().requestSync();
        }
    }

    /** As {@code SHUTDOWN}, from any thread. The engine stops in a later turn unless the data cannot be saved. */
    public void shutDown(Supplier<Set<ShutdownFlag>> flags) {
        shutdown.announce(flags);
        engine.host().workers().post(() -> shutdown.begin(flags.get(), () -> {}));
    }

    private void describe(Info.Fields fields) {
        fields.add("loading", engine.obstacles().errorOf(Obstacle.LOADING) != null)
                .add("async_loading", false)
                .add("aof_enabled", isLogOn());
        snapshots.describe(fields);
        if (dumpAndLog == null) {
            fields.add("rdb_bgsave_in_progress", false)
                    .add("rdb_last_bgsave_status", "ok")
                    .add("aof_rewrite_in_progress", false)
                    .add("aof_rewrite_scheduled", false)
                    .add("aof_last_write_status", "ok");
        } else {
            dumpAndLog.describe(fields);
        }
        // Lapse never forks, but monitoring expects the fields.
        fields.add("rdb_last_cow_size", 0)
                .add("aof_last_cow_size", 0)
                .add("module_fork_in_progress", 0)
                .add("module_fork_last_cow_size", 0);
    }
}
