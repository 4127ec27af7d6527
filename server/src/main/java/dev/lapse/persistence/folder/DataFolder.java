package dev.lapse.persistence.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.config.Config;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.host.Disk;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;

/**
 * The server's files, and its claim on them. The dump and the log each have a lock, so servers that name theirs
 * differently can share a folder. A lock's file stays behind, and tells the next run what names were in use.
 */
public final class DataFolder {
    private static final String LOCK_SUFFIX = ".lapse-lock";

    private final Disk disk;
    private final Config config;
    private final LogFolder log;

    public DataFolder(Disk disk, Config config) {
        this.disk = disk;
        this.config = config;
        this.log = new LogFolder(
                disk, config.get(PersistenceSettings.APPENDDIRNAME), config.get(PersistenceSettings.APPENDFILENAME));
    }

    public Disk disk() {
        return disk;
    }

    public LogFolder log() {
        return log;
    }

    public String dumpPath() {
        return config.get(PersistenceSettings.DBFILENAME);
    }

    public void lockLog() throws IOException {
        lock(log.manifestPath());
    }

    public void lock(String path) throws IOException {
        if (!disk.tryLock(lockName(path))) {
            throw new DataException(
                    "Another server is using " + disk.describe(path) + ". Give each server a dir of its own.");
        }
    }

    boolean isLockedByAnother(String path) throws IOException {
        return disk.isLockedByAnother(lockName(path));
    }

    /** The dumps and manifests that any run of Lapse has used here. They may be gone since. */
    List<String> pathsEverLocked() throws IOException {
        return disk.list("").stream()
                .filter(name -> name.startsWith(".") && name.endsWith(LOCK_SUFFIX) && !name.equals(LOCK_SUFFIX))
                .map(name -> URLDecoder.decode(name.substring(1, name.length() - LOCK_SUFFIX.length()), UTF_8))
                .toList();
    }

    private static String lockName(String path) {
        return "." + URLEncoder.encode(path, UTF_8) + LOCK_SUFFIX;
    }
}
