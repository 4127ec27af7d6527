package dev.lapse.persistence;

import dev.lapse.config.Config;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.report.Stats;
import dev.lapse.host.Disk;
import dev.lapse.loop.Host;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.DataFolder;
import dev.lapse.persistence.folder.LogFile;
import dev.lapse.persistence.folder.LogFolder;
import dev.lapse.persistence.folder.LogMark;
import dev.lapse.persistence.folder.Manifest;
import dev.lapse.persistence.folder.Manifest.Part;
import dev.lapse.persistence.snapshot.SnapshotFile;
import dev.lapse.persistence.snapshot.SnapshotJob;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.persistence.snapshot.Snapshots;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces the log's files with a snapshot and an increment that starts at its instant.
 *
 * <p>A rewrite has three steps, and a crash after any of them leaves a manifest that is true. First the new increment
 * is made and, if the log is whole, added to the manifest. Then effects switch to it and the snapshot is taken. Last,
 * the manifest is replaced by one that names only those two, and the other files are deleted.
 */
final class LogRewriter {
    private static final Logger LOG = LoggerFactory.getLogger(LogRewriter.class);

    private final Config config;
    private final DataFolder files;
    private final LogFolder folder;
    private final DiskLane lane;
    private final Snapshots snapshots;
    private final AppendLog log;
    private final Supplier<@Nullable ReplicationPosition> replicationPosition;
    private final Attempts attempts;
    private Manifest manifest = Manifest.NONE;
    private long highestSequence;
    private long baseBytes;

    /** The size of the log's files, less all that {@link AppendLog#appendedBytes()} counts. */
    private long otherBytes;

    private @Nullable Rewrite running;

    LogRewriter(
            Host host,
            Stats stats,
            Config config,
            DataFolder files,
            DiskLane lane,
            Snapshots snapshots,
            AppendLog log,
            Supplier<@Nullable ReplicationPosition> replicationPosition) {
        this.config = config;
        this.files = files;
        this.folder = files.log();
        this.lane = lane;
        this.snapshots = snapshots;
        this.log = log;
        this.replicationPosition = replicationPosition;
        this.attempts = new Attempts(host.clock());
        stats.onReset(attempts::resetCount);
    }

    /** Takes over the files that start-up found or made. */
    void adopt(Manifest found) throws IOException {
        manifest = found;
        highestSequence = found.highestSequence();
        baseBytes = found.base() == null ? 0 : folder.size(folder.path(found.base()));
        for (Part part : found.parts()) {
            otherBytes += folder.size(folder.path(part));
        }
    }

    Manifest manifest() {
        return manifest;
    }

    boolean isRunning() {
        return running != null;
    }

    /** Not while one {@linkplain #isRunning() is running}. */
    void start() {
        attempts.begin();
        running = new Rewrite(++highestSequence);
        running.prepare();
    }

    /** Starts a rewrite if the log is not whole, or has outgrown its base. */
    void startIfDue() {
        if (isLogOn() && attempts.mayStartUnasked() && (!log.isWhole() || hasOutgrownBase())) {
            start();
        }
    }

    void cancel() {
        if (running != null) {
            running.cancel();
        }
    }

    void describe(Info.Fields fields) {
        fields.add("aof_rewrite_in_progress", isRunning())
                .add("aof_rewrite_scheduled", isLogOn() && !log.isWhole() && !isRunning())
                .add("aof_last_rewrite_time_sec", attempts.lastSeconds())
                .add("aof_current_rewrite_time_sec", attempts.runningSeconds())
                .add("aof_last_bgrewrite_status", attempts.status())
                .add("aof_rewrites", attempts.count())
                .add("aof_rewrites_consecutive_failures", attempts.failuresInARow());
        if (isLogOn()) {
            fields.add("aof_current_size", currentBytes()).add("aof_base_size", baseBytes);
        }
    }

    private long currentBytes() {
        return otherBytes + log.appendedBytes();
    }

    private boolean isLogOn() {
        return config.get(PersistenceSettings.APPENDONLY);
    }

    private boolean hasOutgrownBase() {
        int percentage = config.get(PersistenceSettings.AUTO_AOF_REWRITE_PERCENTAGE);
        return percentage > 0
                && log.failure() == null
                && currentBytes() > config.get(PersistenceSettings.AUTO_AOF_REWRITE_MIN_SIZE)
                && (currentBytes() - baseBytes) * 100.0 >= (double) baseBytes * percentage;
    }

    private final class Rewrite implements SnapshotListener {
        private final Part base;
        private final Part increment;
        private final boolean extendsWholeLog = log.isWhole();

        /** Set on the lane, and read after the lane has reported. */
        private Disk.@Nullable Appender incrementFile;

        /** Taken before the snapshot, since a dump that is saved while the rewrite ends can be newer than the log. */
        private String olderDump = "";

        private @Nullable SnapshotJob job;
        private boolean switched;
        private boolean cancelled;
        private long appendedAtSwitchBytes;

        Rewrite(long sequence) {
            base = folder.base(sequence, true);
            increment = folder.increment(sequence);
        }

        void prepare() {
            Manifest extended = manifest.inLineage(log.lineage()).with(increment);
            String dumpPath = files.dumpPath();
            lane.run(
                    () -> {
                        olderDump = folder.fingerprint(dumpPath);
                        incrementFile = folder.create(increment);
                        if (extendsWholeLog) {
                            folder.writeManifest(extended);
                        }
                    },
                    cause -> {
                        manifest = cause == null && extendsWholeLog ? extended : manifest;
                        if (cause != null || cancelled) {
                            failed(cause == null ? new InterruptedIOException() : cause);
                        } else {
                            job = snapshots.request(SnapshotFile.durable(folder.disk(), folder.path(base)), this);
                        }
                    });
        }

        void cancel() {
            cancelled = true;
            if (job != null) {
                job.cancel();
            }
        }

        @Override
        public void starting(BiConsumer<String, String> aux) throws IOException {
            if (extendsWholeLog && !log.isWhole()) {
                throw new InterruptedIOException();
            }
            if (isLogOn() && incrementFile != null) {
                log.switchTo(new LogFile(incrementFile, increment.sequence(), 0));
                switched = true;
            } else {
                log.endsAt(new LogMark(log.lineage(), increment.sequence(), 0));
            }
            appendedAtSwitchBytes = log.appendedBytes();
            aux.accept("aof-base", "1");
            ReplicationPosition position = replicationPosition.get();
            if (position != null) {
                position.toAux(aux);
            }
        }

        @Override
        public void finished(long bytes) {
            if (isOvertaken()) {
                failed(new InterruptedIOException());
                return;
            }
            Manifest replaced = manifest;
            Manifest next = new Manifest(log.lineage(), olderDump, base, List.of(increment));
            long position = log.writtenPosition();
            lane.run(
                    () -> {
                        if (incrementFile != null) {
                            incrementFile.sync();
                        }
                        folder.writeManifest(next);
                    },
                    cause -> {
                        if (cause == null) {
                            manifest = next;
                            succeed(replaced, bytes, position);
                        } else {
                            end(cause);
                        }
                    });
        }

        /** The log has lost the increment since the switch, or the data has been replaced. */
        private boolean isOvertaken() {
            return cancelled || (switched && !log.isWriting());
        }

        private void succeed(Manifest replaced, long bytes, long syncedPosition) {
            baseBytes = bytes;
            otherBytes = bytes - appendedAtSwitchBytes;
            if (switched && !isOvertaken()) {
                log.becameWhole(syncedPosition);
            }
            Manifest current = manifest;
            lane.run(() -> folder.deleteAllBut(current, replaced), cause -> {
                warnOfLeftovers(cause);
                LOG.info("Rewrote the log: its base is {} bytes", bytes);
                end(null);
            });
        }

        @Override
        public void failed(IOException cause) {
            end(cause);
            // No manifest names these, whereas a failure to write one leaves that in doubt.
            lane.run(
                    () -> {
                        folder.disk().delete(folder.path(base));
                        if (!extendsWholeLog) {
                            folder.disk().delete(folder.path(increment));
                        }
                    },
                    this::warnOfLeftovers);
        }

        private void end(@Nullable IOException cause) {
            running = null;
            if (!switched && incrementFile != null) {
                lane.run(incrementFile::close, this::warnOfLeftovers);
            }
            if (cause == null) {
                attempts.end(true);
            } else if (cancelled || cause instanceof InterruptedIOException) {
                attempts.cancel();
                if (!log.isWhole()) {
                    log.detach();
                }
            } else {
                attempts.end(false);
                LOG.error("Cannot rewrite the log: {}", DataException.reason(cause));
                if (isLogOn() && !log.isWhole()) {
                    log.lose(DataException.reason(cause));
                }
            }
        }

        private void warnOfLeftovers(@Nullable IOException cause) {
            if (cause != null) {
                LOG.warn("Cannot clear away the log's unused files: {}", DataException.reason(cause));
            }
        }
    }
}
