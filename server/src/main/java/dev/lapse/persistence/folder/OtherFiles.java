package dev.lapse.persistence.folder;

import dev.lapse.host.Disk;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the dumps and logs in the folder that the settings do not name, so that a changed name cannot hide the data.
 *
 * <p>They may as well be another server's. So one stops the start only if no running server has locked it, and either
 * there is nothing else to start from or its marks show that it continues what there is.
 */
public final class OtherFiles {
    private static final Logger LOG = LoggerFactory.getLogger(OtherFiles.class);

    /** Not what Lapse or Redis has in transit. */
    private static final Pattern DUMP_OR_SINGLE_FILE_LOG = Pattern.compile("(?!temp-).+\\.(rdb|aof)");

    /** A replica keeps these for an operator to fetch, and has moved on from them. */
    private static final String RESCUE_COPY_PREFIX = "before-resync-";

    private final DataFolder files;
    private final Disk disk;
    private final StartingPoint own;

    public OtherFiles(DataFolder files, StartingPoint own) {
        this.files = files;
        this.disk = files.disk();
        this.own = own;
    }

    public void requireNoneIsMissed() throws IOException {
        for (String path : paths()) {
            LogFolder log = LogFolder.ofManifest(disk, path);
            if (!holdsData(path, log) || files.isLockedByAnother(path)) {
                continue;
            }
            if (!hasDump() && !hasLog()) {
                throw refusal("empty", path, log);
            }
            if (continuesOwnFiles(path, log)) {
                throw refusal("from older data", path, log);
            }
            LOG.warn("Not loading {}: dbfilename, appenddirname and appendfilename name others", disk.describe(path));
        }
    }

    /** Lapse's locks tell of its own files, whatever they are called. Redis's are known by their endings. */
    private Set<String> paths() throws IOException {
        Set<String> paths = new TreeSet<>(files.pathsEverLocked());
        for (String name : hasDump() && hasLog() ? List.<String>of() : disk.list("")) {
            if (DUMP_OR_SINGLE_FILE_LOG.matcher(name).matches()) {
                paths.add(name);
            } else if (!hasLog()) {
                paths.addAll(manifestsIn(name));
            }
        }
        paths.removeAll(List.of(
                files.dumpPath(), files.log().manifestPath(), files.log().singleFilePath()));
        paths.removeIf(path -> path.startsWith(RESCUE_COPY_PREFIX));
        return paths;
    }

    private List<String> manifestsIn(String folder) {
        try {
            return disk.list(folder).stream()
                    .filter(name -> name.endsWith(LogFolder.MANIFEST_SUFFIX))
                    .map(name -> folder + "/" + name)
                    .toList();
        } catch (IOException notAFolderToUs) {
            return List.of();
        }
    }

    /** Other programs have manifests too, but no files beside them that are named as a log's are. */
    private boolean holdsData(String path, @Nullable LogFolder log) throws IOException {
        return log == null ? files.log().size(path) > 0 : log.firstPartWithData() != null;
    }

    private boolean continuesOwnFiles(String path, @Nullable LogFolder log) {
        try {
            return log == null
                    ? !hasDump() && new StartingPoint(files.log(), path).isDumpSavedAfterLog()
                    : !hasLog() && new StartingPoint(log, files.dumpPath()).isLogWrittenAfterDump();
        } catch (IOException unreadable) {
            // Nothing shows that it is this server's.
            return false;
        }
    }

    private boolean hasDump() throws IOException {
        return disk.info(files.dumpPath()) != null;
    }

    private boolean hasLog() {
        return !own.logPaths().isEmpty();
    }

    private DataException refusal(String start, String path, @Nullable LogFolder log) {
        String settings = log != null
                ? "appenddirname to " + log.folder() + " and appendfilename to " + log.stem()
                : (path.endsWith(".aof") ? "appendfilename to " : "dbfilename to ") + path;
        return new DataException("Not starting " + start + " beside " + disk.describe(path) + ". To load it, set "
                + settings + ". To do without it, move " + (log == null ? "it" : "that log's files")
                + " out of dir, or use another dir. If it is another Lapse server's, start that one first.");
    }
}
