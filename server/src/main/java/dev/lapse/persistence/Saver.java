package dev.lapse.persistence;

import dev.lapse.config.PersistenceSettings;
import dev.lapse.config.SavePoint;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.host.Clock;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.DataFolder;
import dev.lapse.persistence.folder.LogMark;
import dev.lapse.persistence.snapshot.SnapshotFile;
import dev.lapse.persistence.snapshot.SnapshotJob;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.persistence.snapshot.Snapshots;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the dump, when asked and at the save points. */
final class Saver {
    private static final Logger LOG = LoggerFactory.getLogger(Saver.class);

    private final Engine engine;
    private final Clock clock;
    private final DataFolder files;
    private final Snapshots snapshots;
    private final AppendLog log;
    private final Supplier<@Nullable ReplicationPosition> replicationPosition;
    private final Runnable healthChanged;
    private final Attempts attempts;
    private int unfinished;

    /** The save that no one waits for, if one is under way or due to start. */
    private @Nullable SnapshotJob background;

    private long savedChanges;
    private long savedAtMillis;
    private long savedAtNanos;

    Saver(
            Engine engine,
            DataFolder files,
            Snapshots snapshots,
            AppendLog log,
            Supplier<@Nullable ReplicationPosition> replicationPosition,
            Runnable healthChanged) {
        this.engine = engine;
        this.clock = engine.host().clock();
        this.files = files;
        this.snapshots = snapshots;
        this.log = log;
        this.replicationPosition = replicationPosition;
        this.healthChanged = healthChanged;
        this.attempts = new Attempts(clock);
        engine.stats().onReset(attempts::resetCount);
        noteSaved(0);
    }

    boolean isRunning() {
        return unfinished > 0;
    }

    long lastSaveSeconds() {
        return savedAtMillis / 1000;
    }

    long unsavedChanges() {
        return engine.keyspace().changes() - savedChanges;
    }

    /** Whether writes are to be refused because the dump cannot be written. */
    boolean isFailing() {
        return attempts.failuresInARow() > 0
                && engine.config().get(PersistenceSettings.STOP_WRITES_ON_BGSAVE_ERROR)
                && !engine.config().get(PersistenceSettings.SAVE).isEmpty();
    }

    void noteSaved(long changes) {
        savedChanges = changes;
        savedAtMillis = clock.millis();
        savedAtNanos = clock.nanos();
    }

    /** The outcome, which is null for success, comes in a later turn. */
    void save(Consumer<@Nullable IOException> outcome) {
        request(outcome);
    }

    void saveInBackground() {
        background = request(outcome -> background = null);
    }

    /** Returns Valkey's words for what was cancelled, or null if there was nothing. The dump stays as it was. */
    @Nullable
    String cancelBackgroundSave() {
        SnapshotJob job = background;
        if (job == null) {
            return null;
        }
        background = null;
        job.cancel();
        return job.hasStarted() ? "Background saving cancelled" : "Scheduled background saving cancelled";
    }

    private SnapshotJob request(Consumer<@Nullable IOException> outcome) {
        unfinished++;
        String path = files.dumpPath();
        return snapshots.request(SnapshotFile.durable(files.disk(), path), new Save(path, outcome));
    }

    void saveIfDue() {
        if (!isRunning() && attempts.mayStartUnasked() && (isFailing() || hasReachedASavePoint())) {
            saveInBackground();
        }
    }

    private boolean hasReachedASavePoint() {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(clock.nanos() - savedAtNanos);
        for (SavePoint point : engine.config().get(PersistenceSettings.SAVE)) {
            if (seconds >= point.seconds() && unsavedChanges() >= point.changes()) {
                return true;
            }
        }
        return false;
    }

    void describe(Info.Fields fields) {
        fields.add("rdb_changes_since_last_save", unsavedChanges())
                .add("rdb_bgsave_in_progress", isRunning())
                .add("rdb_last_save_time", lastSaveSeconds())
                .add("rdb_last_bgsave_status", attempts.status())
                .add("rdb_last_bgsave_time_sec", attempts.lastSeconds())
                .add("rdb_current_bgsave_time_sec", attempts.runningSeconds())
                .add("rdb_saves", attempts.count());
    }

    private final class Save implements SnapshotListener {
        private final String path;
        private final Consumer<@Nullable IOException> outcome;
        private long changes;

        Save(String path, Consumer<@Nullable IOException> outcome) {
            this.path = path;
            this.outcome = outcome;
        }

        @Override
        public void starting(BiConsumer<String, String> aux) throws IOException {
            attempts.begin();
            files.lock(path);
            changes = engine.keyspace().changes();
            aux.accept(LogMark.AUX_NAME, log.mark().format());
            ReplicationPosition position = replicationPosition.get();
            if (position != null) {
                position.toAux(aux);
            }
        }

        @Override
        public void finished(long bytes) {
            attempts.end(true);
            noteSaved(changes);
            LOG.info("Saved {} ({} bytes)", files.disk().describe(path), bytes);
            end(null);
        }

        @Override
        public void failed(IOException cause) {
            if (cause instanceof InterruptedIOException) {
                attempts.cancel();
            } else {
                attempts.end(false);
                LOG.error("Cannot save {}: {}", files.disk().describe(path), DataException.reason(cause));
            }
            end(cause);
        }

        private void end(@Nullable IOException cause) {
            unfinished--;
            healthChanged.run();
            outcome.accept(cause);
        }
    }
}
