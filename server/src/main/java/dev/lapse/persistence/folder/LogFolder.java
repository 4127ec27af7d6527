package dev.lapse.persistence.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.host.Disk;
import dev.lapse.persistence.folder.Manifest.Part;
import dev.lapse.persistence.snapshot.SnapshotFile;
import dev.lapse.rdb.Crc64;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of the log's files, and the steps that change them safely. It holds no state, so any thread may use it. */
public record LogFolder(Disk disk, String folder, String stem) {
    /** Ends the name of a file that a newer dump has made unneeded. Nothing deletes it. */
    public static final String SET_ASIDE = ".superseded";

    static final String MANIFEST_SUFFIX = ".manifest";

    private static final int FINGERPRINT_BYTES = 4096;

    /** The log whose manifest this is, or null if it is not the path of one. */
    static @Nullable LogFolder ofManifest(Disk disk, String path) {
        int slash = path.indexOf('/');
        if (slash < 0 || !path.endsWith(MANIFEST_SUFFIX)) {
            return null;
        }
        String stem = path.substring(slash + 1, path.length() - MANIFEST_SUFFIX.length());
        return new LogFolder(disk, path.substring(0, slash), stem);
    }

    public String manifestPath() {
        return path(stem + MANIFEST_SUFFIX);
    }

    public String path(Part part) {
        return path(part.name());
    }

    /** In the order of replay. */
    public List<String> paths(Manifest manifest) {
        return manifest.parts().stream().map(this::path).toList();
    }

    private String path(String name) {
        return folder + "/" + name;
    }

    /** Before Redis 7 the log was one file, outside the folder. */
    String singleFilePath() {
        return stem;
    }

    /** It is there while the first files are made, and so tells a manifest not yet written from one that was lost. */
    private String firstFilesMarker() {
        return path(stem + ".starting");
    }

    public Part base(long sequence, boolean isSnapshot) {
        return new Part(stem + "." + sequence + (isSnapshot ? ".base.rdb" : ".base.aof"), sequence);
    }

    public Part increment(long sequence) {
        return new Part(stem + "." + sequence + ".incr.aof", sequence);
    }

    /** {@link Manifest#NONE} if there is no log. */
    Manifest readManifest() throws IOException {
        if (disk.info(manifestPath()) == null) {
            requireNoStrandedParts();
            return Manifest.NONE;
        }
        try (InputStream file = disk.read(manifestPath())) {
            return Manifest.parse(new String(file.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new DataException(
                    "Cannot use " + disk.describe(manifestPath()) + ": " + e.getMessage()
                            + ". Correct it, or restore the folder from a backup.",
                    e);
        }
    }

    private void requireNoStrandedParts() throws IOException {
        String stranded = disk.info(firstFilesMarker()) == null ? firstPartWithData() : null;
        if (stranded != null) {
            throw new DataException(disk.describe(manifestPath()) + " is missing, but the log's " + stranded
                    + " is there. Restore the manifest, or move the folder away to start without the log.");
        }
    }

    /** The name of a base or increment that is not empty, whether or not the manifest lists it. */
    @Nullable
    String firstPartWithData() throws IOException {
        for (String name : partNames("")) {
            if (size(path(name)) > 0) {
                return name;
            }
        }
        return null;
    }

    /** Creates an empty increment, and the folder if need be. */
    public Disk.Appender create(Part increment) throws IOException {
        if (disk.info(manifestPath()) == null) {
            disk.createFolder(folder);
            disk.append(firstFilesMarker()).close();
            disk.syncFolder(folder);
            disk.syncFolder("");
        }
        return disk.create(path(increment));
    }

    public void writeManifest(Manifest manifest) throws IOException {
        // The files that it names have to outlast a power cut if it does.
        disk.syncFolder(folder);
        SnapshotFile.store(
                disk, manifestPath(), new ByteArrayInputStream(manifest.format().getBytes(UTF_8)));
        disk.delete(firstFilesMarker());
    }

    /** Deletes what a rewrite has replaced, and what earlier attempts left behind. */
    public void deleteAllBut(Manifest current, Manifest replaced) throws IOException {
        Set<String> unused = new TreeSet<>(partNames(""));
        replaced.parts().forEach(part -> unused.add(part.name()));
        current.parts().forEach(part -> unused.remove(part.name()));
        for (String name : unused) {
            disk.delete(path(name));
        }
    }

    public void deleteUnfinished() throws IOException {
        for (String name : partNames(SnapshotFile.UNFINISHED)) {
            disk.delete(path(name));
        }
    }

    private List<String> partNames(String suffix) throws IOException {
        Pattern part =
                Pattern.compile(Pattern.quote(stem) + "\\.\\d+\\.(base|incr)\\.(aof|rdb)" + Pattern.quote(suffix));
        return disk.list(folder).stream().filter(part.asMatchPredicate()).toList();
    }

    /** Zero for a file that is not there. */
    public long size(String path) throws IOException {
        Disk.FileInfo file = disk.info(path);
        return file == null ? 0 : file.bytes();
    }

    /** Recognises a snapshot however it was copied: its head holds the time at which it was taken. */
    public String fingerprint(String path) throws IOException {
        if (disk.info(path) == null) {
            return "none";
        }
        try (InputStream file = disk.read(path)) {
            byte[] head = file.readNBytes(FINGERPRINT_BYTES);
            // A short snapshot's head ends in its own checksum, and with that every one of them would sum to zero.
            int summedBytes = Math.max(0, head.length - Long.BYTES);
            return size(path) + "-" + Long.toHexString(Crc64.update(0, head, 0, summedBytes));
        }
    }
}
