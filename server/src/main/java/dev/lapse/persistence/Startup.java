package dev.lapse.persistence;

import dev.lapse.config.PersistenceSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.host.Clock;
import dev.lapse.host.Disk;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.DataFolder;
import dev.lapse.persistence.folder.LogFile;
import dev.lapse.persistence.folder.LogFolder;
import dev.lapse.persistence.folder.LogMark;
import dev.lapse.persistence.folder.Manifest;
import dev.lapse.persistence.folder.Manifest.Part;
import dev.lapse.persistence.folder.OtherFiles;
import dev.lapse.persistence.folder.StartingPoint;
import dev.lapse.persistence.folder.Tear;
import dev.lapse.persistence.snapshot.SnapshotFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the newest data in the folder and then, having changed no file until it is all in, gets the log ready. */
final class Startup {
    private static final Logger LOG = LoggerFactory.getLogger(Startup.class);
    private static final long REPORT_EVERY_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Engine engine;
    private final Clock clock;
    private final LogFolder folder;
    private final Disk disk;
    private final StartingPoint found;
    private final boolean logOn;
    private final long startMillis;
    private final long startNanos;
    private boolean fromDump;
    private List<String> paths;
    private Replay replay;
    private long totalBytes;
    private long reportedNanos;

    Startup(Engine engine, DataFolder files) throws IOException {
        this.engine = engine;
        this.clock = engine.host().clock();
        this.folder = files.log();
        this.disk = files.disk();
        this.logOn = engine.config().get(PersistenceSettings.APPENDONLY);
        if (logOn || !engine.config().get(PersistenceSettings.SAVE).isEmpty()) {
            files.lock(files.dumpPath());
        }
        if (logOn || disk.info(folder.manifestPath()) != null) {
            files.lockLog();
        }
        found = new StartingPoint(folder, files.dumpPath());
        fromDump = found.isDumpNewer();
        paths = fromDump ? List.of(found.dumpPath()) : found.logPaths();
        if (!fromDump) {
            found.requireWholeLog();
        }
        for (String path : paths) {
            totalBytes += folder.size(path);
        }
        new OtherFiles(files, found).requireNoneIsMissed();
        explain();
        replay = new Replay(engine, folder, paths, !fromDump);
        startMillis = clock.millis();
        startNanos = clock.nanos();
        reportedNanos = startNanos;
    }

    private void explain() {
        if (fromDump && !found.logPaths().isEmpty()) {
            LOG.warn("Starting from {}, which is newer than the log", disk.describe(found.dumpPath()));
        } else if (!fromDump
                && !logOn
                && !paths.isEmpty()
                && !engine.keyspace().role().isInQuorum()) {
            LOG.warn("Starting from the log although appendonly is no: there is no newer {}", found.dumpPath());
        }
    }

    Replay replay() {
        return replay;
    }

    /** Returns whether all the data is in. */
    boolean advance(TimeSlice slice) throws IOException {
        if (clock.nanos() - reportedNanos >= REPORT_EVERY_NANOS) {
            reportedNanos = clock.nanos();
            LOG.info("Loading: {}% of {} bytes", (int) percentage(), totalBytes);
        }
        return replay.advance(slice) && !turnsToDump();
    }

    /** A power cut can take writes from the log that the dump has. Only the replay shows where the log really ends. */
    private boolean turnsToDump() throws IOException {
        Tear tear = replay.tear();
        if (tear == null || !found.isDumpAfter(tear)) {
            return false;
        }
        LOG.warn("Starting from {}: the log is torn before that was saved", disk.describe(found.dumpPath()));
        fromDump = true;
        paths = List.of(found.dumpPath());
        totalBytes = folder.size(found.dumpPath());
        replay = new Replay(engine, folder, paths, false);
        return true;
    }

    void describe(Info.Fields fields) {
        double seconds = (clock.nanos() - startNanos) / 1e9;
        fields.add("loading_start_time", startMillis / 1000)
                .add("loading_total_bytes", totalBytes)
                .add("loading_loaded_bytes", replay.loadedBytes())
                .add("loading_loaded_perc", percentage(), 2)
                .add("loading_eta_seconds", percentage() == 0 ? 1 : (long) (seconds * (100 / percentage() - 1)));
    }

    private double percentage() {
        return 100.0 * replay.loadedBytes() / Math.max(1, totalBytes);
    }

    void finish(AppendLog log, LogRewriter rewriter) throws IOException {
        if (totalBytes > 0) {
            long millis = TimeUnit.NANOSECONDS.toMillis(clock.nanos() - startNanos);
            LOG.info("Loaded {} bytes from {} in {} ms", totalBytes, fromDump ? found.dumpPath() : "the log", millis);
        }
        Tear tear = replay.tear();
        if (tear != null) {
            drop(tear);
        }
        LogMark end = found.logEnd();
        String lineage = end == null ? engine.host().randomId() : end.lineage();
        log.endsAt(end == null ? new LogMark(lineage, 0, 0) : end);
        if (!logOn) {
            rewriter.adopt(found.manifest());
            return;
        }
        folder.deleteUnfinished();
        boolean continues = !fromDump && !found.manifest().parts().isEmpty();
        Manifest manifest = continues ? continued(lineage) : begun(lineage);
        rewriter.adopt(manifest);
        if (!continues) {
            log.endsAt(new LogMark(lineage, manifest.highestSequence(), 0));
        }
        open(manifest, log);
    }

    private void drop(Tear tear) throws IOException {
        String file = disk.describe(paths.get(tear.fileIndex()));
        if (!engine.config().get(PersistenceSettings.AOF_LOAD_TRUNCATED)) {
            throw new DataException("The log file " + file + " ends in a torn record at offset " + tear.offset()
                    + ". Set aof-load-truncated to yes to drop that record.");
        }
        LOG.warn(
                "Dropping a torn record at the end of the log: {} bytes from offset {} of {}",
                totalBytes - replay.loadedBytes(),
                tear.offset(),
                file);
        for (int index = paths.size() - 1; logOn && index >= tear.fileIndex(); index--) {
            try (Disk.Appender torn = disk.append(paths.get(index))) {
                torn.truncate(index == tear.fileIndex() ? tear.offset() : 0);
                torn.sync();
            }
        }
    }

    private Manifest continued(String lineage) throws IOException {
        Manifest manifest = found.manifest();
        if (manifest.increments().isEmpty()) {
            Part increment = folder.increment(manifest.highestSequence() + 1);
            folder.create(increment).close();
            manifest = manifest.inLineage(lineage).with(increment);
            folder.writeManifest(manifest);
        }
        return manifest;
    }

    /** A new log, whose base is a copy of the one file that was loaded, if any was. */
    private Manifest begun(String lineage) throws IOException {
        long sequence = found.manifest().highestSequence() + 1;
        Part increment = folder.increment(sequence);
        folder.create(increment).close();
        Part base = null;
        if (!paths.isEmpty()) {
            base = folder.base(sequence, fromDump);
            try (InputStream content = disk.read(paths.get(0))) {
                SnapshotFile.store(disk, folder.path(base), content);
            }
        }
        Manifest manifest = new Manifest(lineage, folder.fingerprint(found.dumpPath()), base, List.of(increment));
        folder.writeManifest(manifest);
        for (String path : found.logPaths()) {
            if (disk.info(path) != null) {
                disk.move(path, path + LogFolder.SET_ASIDE);
                LOG.warn("Keeping {}, which is no longer in use", disk.describe(path + LogFolder.SET_ASIDE));
            }
        }
        return manifest;
    }

    private void open(Manifest manifest, AppendLog log) throws IOException {
        // The process before this one may have been killed with writes that it had not synced.
        for (Part increment : manifest.increments()) {
            try (Disk.Appender file = disk.append(folder.path(increment))) {
                file.sync();
            }
        }
        Part last = manifest.increments().get(manifest.increments().size() - 1);
        String path = folder.path(last);
        log.switchTo(new LogFile(disk.append(path), last.sequence(), folder.size(path)));
        log.becameWhole(log.writtenPosition());
    }
}
