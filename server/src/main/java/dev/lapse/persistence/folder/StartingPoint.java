package dev.lapse.persistence.folder;

import dev.lapse.host.Disk;
import dev.lapse.persistence.folder.Manifest.Part;
import dev.lapse.persistence.snapshot.Snapshots;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.rdb.RdbReader;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is in the folder, and whether the dump or the log is the newer. The newer one is loaded whatever the settings
 * are, because they may have been different last time.
 *
 * <p>Lapse's own files say so themselves: a dump carries a {@link LogMark}, and a manifest names the dump that it has
 * overtaken. Only with files from elsewhere does it come down to times.
 */
public final class StartingPoint {
    private static final Logger LOG = LoggerFactory.getLogger(StartingPoint.class);

    private final Disk disk;
    private final LogFolder folder;
    private final String dumpPath;
    private final Manifest manifest;
    private final List<String> logPaths;

    public StartingPoint(LogFolder folder, String dumpPath) throws IOException {
        this.disk = folder.disk();
        this.folder = folder;
        this.dumpPath = dumpPath;
        this.manifest = folder.readManifest();
        this.logPaths = manifest.parts().isEmpty() && folder.size(folder.singleFilePath()) > 0
                ? List.of(folder.singleFilePath())
                : folder.paths(manifest);
    }

    public Manifest manifest() {
        return manifest;
    }

    public String dumpPath() {
        return dumpPath;
    }

    /** In the order of replay. */
    public List<String> logPaths() {
        return logPaths;
    }

    /** Where the log ends, or null if there is none. An increment that was made but never used does not count. */
    public @Nullable LogMark logEnd() throws IOException {
        if (logPaths.isEmpty()) {
            return null;
        }
        String lineage = manifest.lineage().isEmpty() ? folder.fingerprint(logPaths.get(0)) : manifest.lineage();
        LogMark end = null;
        for (Part increment : manifest.increments()) {
            long bytes = folder.size(folder.path(increment));
            if (end == null || bytes > 0) {
                end = new LogMark(lineage, increment.sequence(), bytes);
            }
        }
        return end == null ? new LogMark(lineage, 0, folder.size(logPaths.get(0))) : end;
    }

    public boolean isDumpNewer() throws IOException {
        Disk.FileInfo dump = disk.info(dumpPath);
        LogMark logEnd = logEnd();
        if (dump == null || logEnd == null) {
            return dump != null;
        }
        if (hasOvertakenDump()) {
            return false;
        }
        Map<String, String> aux = dumpAux();
        LogMark mark = LogMark.parse(aux.getOrDefault(LogMark.AUX_NAME, ""));
        if (mark != null && mark.lineage().equals(logEnd.lineage())) {
            return mark.isAfter(logEnd);
        }
        // The dump shows the second in which it was begun, however long it took and whenever it was copied here.
        String begun = aux.getOrDefault(Snapshots.FILE_TIME_AUX, aux.getOrDefault("ctime", ""));
        long latestMillis = begun.matches("\\d{1,12}") ? Long.parseLong(begun) * 1000 + 999 : Long.MAX_VALUE;
        long dumpMillis = Math.min(dump.modifiedMillis(), latestMillis);
        LOG.warn(
                "Only times tell whether the dump ({}) or the log ({}) is newer. A copy has to keep them, as cp -p does.",
                Instant.ofEpochMilli(dumpMillis),
                Instant.ofEpochMilli(logModifiedMillis()));
        return dumpMillis > logModifiedMillis();
    }

    /** Whether the dump's own mark shows that it was saved from this log's data, after the log's end. */
    boolean isDumpSavedAfterLog() throws IOException {
        return isDumpFromThisLog() && isDumpNewer();
    }

    /** Whether the files' own marks show that the log goes on from the dump. */
    boolean isLogWrittenAfterDump() throws IOException {
        return hasOvertakenDump() || (isDumpFromThisLog() && !isDumpNewer());
    }

    private boolean hasOvertakenDump() throws IOException {
        return manifest.olderDump().equals(folder.fingerprint(dumpPath));
    }

    private boolean isDumpFromThisLog() throws IOException {
        LogMark mark = dumpMark();
        LogMark logEnd = logEnd();
        return mark != null && logEnd != null && mark.lineage().equals(logEnd.lineage());
    }

    private @Nullable LogMark dumpMark() throws IOException {
        return LogMark.parse(dumpAux().getOrDefault(LogMark.AUX_NAME, ""));
    }

    /** Whether the dump was saved from this log, at a later place than the one where it is torn. */
    public boolean isDumpAfter(Tear tear) throws IOException {
        if (manifest.parts().isEmpty() || disk.info(dumpPath) == null || hasOvertakenDump()) {
            return false;
        }
        LogMark mark = dumpMark();
        long sequence = manifest.parts().get(tear.fileIndex()).sequence();
        return mark != null
                && mark.lineage().equals(manifest.lineage())
                && mark.isAfter(new LogMark(mark.lineage(), sequence, tear.offset()));
    }

    /** Refuses a log that lacks a file. What else the folder holds cannot tell what that file did. */
    public void requireWholeLog() throws IOException {
        for (String path : logPaths) {
            if (disk.info(path) == null) {
                throw new DataException(disk.describe(path) + " is part of the log, but is missing."
                        + " Restore it, or move the log's folder away to start without the log.");
            }
        }
    }

    private long logModifiedMillis() throws IOException {
        long latest = 0;
        for (String path : logPaths) {
            Disk.FileInfo file = disk.info(path);
            if (file != null && file.bytes() > 0) {
                latest = Math.max(latest, file.modifiedMillis());
            }
        }
        return latest;
    }

    /** A dump whose head cannot be read gives what it can. If it is then chosen, loading it names the damage. */
    private Map<String, String> dumpAux() throws IOException {
        Map<String, String> aux = new HashMap<>();
        try (InputStream file = disk.read(dumpPath)) {
            RdbReader reader = RdbReader.openWithoutValues(file);
            while (reader.next() == RdbReader.Kind.AUX) {
                aux.put(reader.key().toString(), reader.string().toString());
            }
            return aux;
        } catch (RdbFormatException damaged) {
            return aux;
        }
    }
}
