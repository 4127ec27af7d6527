package dev.lapse.testing;

import dev.lapse.bytes.Buffer;
import dev.lapse.host.Clock;
import dev.lapse.host.Disk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** A disk in memory that keeps only the promises of {@link Disk}, and can fill up, fail and lose power. One thread. */
public final class FakeDisk implements Disk {
    private static final class File {
        final Buffer content = new Buffer();
        int syncedBytes;
        long modifiedMillis;

        File copy() {
            File copy = new File();
            copy.content.put(content.view());
            copy.syncedBytes = syncedBytes;
            copy.modifiedMillis = modifiedMillis;
            return copy;
        }
    }

    /** Names that changed in one step. A null file is a name that went away. */
    private record NameChange(String folder, Map<String, File> names) {}

    private final Clock clock;
    private final Map<String, File> files = new TreeMap<>();
    private final Map<String, File> syncedNames = new TreeMap<>();
    private final List<NameChange> unsyncedNames = new ArrayList<>();
    private final Set<String> folders = new TreeSet<>(Set.of(""));
    private long freeBytes = Long.MAX_VALUE;
    private long changesBeforeFailure = Long.MAX_VALUE;
    private boolean syncFails;

    public FakeDisk(Clock clock) {
        this.clock = clock;
    }

    /** From now on appends are cut short, and fail, once they have taken this many bytes. */
    public void fillUp(long freeBytes) {
        this.freeBytes = freeBytes;
    }

    /** Lets this many more calls change the disk, and fails every one after them. */
    public void failAfter(long changes) {
        changesBeforeFailure = changes;
    }

    public void failSyncs() {
        syncFails = true;
    }

    public void repair() {
        freeBytes = Long.MAX_VALUE;
        changesBeforeFailure = Long.MAX_VALUE;
        syncFails = false;
    }

    /** The disk as the next process finds it if this one is killed now: everything written is there, synced or not. */
    public FakeDisk afterKill() {
        FakeDisk next = new FakeDisk(clock);
        next.folders.addAll(folders);
        Map<File, File> copies = new HashMap<>();
        next.files.putAll(copyOf(files, copies));
        next.syncedNames.putAll(copyOf(syncedNames, copies));
        unsyncedNames.forEach(
                change -> next.unsyncedNames.add(new NameChange(change.folder, copyOf(change.names, copies))));
        return next;
    }

    private static Map<String, File> copyOf(Map<String, File> names, Map<File, File> copies) {
        Map<String, File> copied = new TreeMap<>();
        names.forEach((path, file) -> copied.put(path, file == null ? null : copies.computeIfAbsent(file, File::copy)));
        return copied;
    }

    /** The disk after a power cut now: each unsynced name may be lost, and each file torn after its synced bytes. */
    public FakeDisk afterPowerCut(RandomGenerator random) {
        Map<String, File> names = new TreeMap<>(syncedNames);
        unsyncedNames.stream().filter(change -> random.nextBoolean()).forEach(change -> apply(change, names));
        FakeDisk next = new FakeDisk(clock);
        next.folders.addAll(folders);
        names.forEach(
                (path, file) -> next.keep(path, file, random.nextInt(file.syncedBytes, file.content.length() + 1)));
        return next;
    }

    private void keep(String path, File original, int length) {
        put(path, Arrays.copyOf(original.content.array(), length));
        files.get(path).modifiedMillis = original.modifiedMillis;
    }

    /** Sets a file, and its folder, as if written and synced just now. */
    public void put(String path, byte[] content) {
        File file = new File();
        file.content.put(content);
        file.syncedBytes = content.length;
        file.modifiedMillis = clock.millis();
        folders.add(folderOf(path));
        files.put(path, file);
        syncedNames.put(path, file);
    }

    public byte[] get(String path) {
        return files.get(path).content.view().toArray();
    }

    /** The content of a file that a power cut could not tear. */
    byte[] getSynced(String path) throws IOException {
        File file = existing(path);
        if (file.syncedBytes < file.content.length()) {
            throw new AssertionError(path + " has not been synced");
        }
        return get(path);
    }

    /** Every file's path, sorted. */
    public List<String> paths() {
        return List.copyOf(files.keySet());
    }

    @Override
    public Appender append(String path) throws IOException {
        change();
        if (!folders.contains(folderOf(path))) {
            throw new NoSuchFileException(path);
        }
        if (!files.containsKey(path)) {
            File created = new File();
            created.modifiedMillis = clock.millis();
            rename(null, path, created);
        }
        return new FakeAppender(files.get(path));
    }

    @Override
    public InputStream read(String path) throws IOException {
        return new ByteArrayInputStream(existing(path).content.view().toArray());
    }

    @Override
    public FileInfo info(String path) {
        File file = files.get(path);
        return file == null ? null : new FileInfo(file.content.length(), file.modifiedMillis);
    }

    @Override
    public List<String> list(String folder) {
        Set<String> paths = new TreeSet<>(files.keySet());
        paths.addAll(folders);
        return paths.stream()
                .filter(path -> !path.isEmpty() && folderOf(path).equals(folder))
                .map(path -> path.substring(path.lastIndexOf('/') + 1))
                .toList();
    }

    @Override
    public void move(String from, String to) throws IOException {
        change();
        rename(from, to, existing(from));
    }

    @Override
    public void delete(String path) throws IOException {
        change();
        if (files.containsKey(path)) {
            rename(null, path, null);
        }
    }

    @Override
    public void createFolder(String folder) throws IOException {
        change();
        folders.add(folder);
    }

    @Override
    public void syncFolder(String folder) throws IOException {
        sync();
        unsyncedNames.stream().filter(change -> change.folder.equals(folder)).forEach(each -> apply(each, syncedNames));
        unsyncedNames.removeIf(change -> change.folder.equals(folder));
    }

    @Override
    public boolean tryLock(String path) {
        if (!files.containsKey(path)) {
            put(path, new byte[0]);
        }
        return true;
    }

    @Override
    public boolean isLockedByAnother(String path) {
        return false;
    }

    @Override
    public String describe(String path) {
        return "/data/" + path;
    }

    private void rename(String from, String to, File file) {
        NameChange change = new NameChange(folderOf(to), new TreeMap<>());
        if (from != null) {
            change.names.put(from, null);
        }
        change.names.put(to, file);
        apply(change, files);
        unsyncedNames.add(change);
    }

    private static void apply(NameChange change, Map<String, File> names) {
        change.names.forEach((path, file) -> names.compute(path, (same, old) -> file));
    }

    private File existing(String path) throws IOException {
        if (!files.containsKey(path)) {
            throw new NoSuchFileException(path);
        }
        return files.get(path);
    }

    private static String folderOf(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    private void change() throws IOException {
        if (changesBeforeFailure-- <= 0) {
            throw new IOException("Input/output error");
        }
    }

    private void sync() throws IOException {
        change();
        if (syncFails) {
            throw new IOException("Input/output error");
        }
    }

    private final class FakeAppender implements Appender {
        private final File file;
        private boolean closed;

        FakeAppender(File file) {
            this.file = file;
        }

        @Override
        public void append(byte[] data, int offset, int length) throws IOException {
            requireOpen();
            change();
            int fitting = (int) Math.min(length, freeBytes);
            file.content.put(data, offset, fitting);
            file.modifiedMillis = clock.millis();
            freeBytes -= fitting;
            if (fitting < length) {
                throw new IOException("No space left on device");
            }
        }

        @Override
        public void truncate(long length) throws IOException {
            requireOpen();
            change();
            file.content.truncate((int) Math.min(length, file.content.length()));
            file.syncedBytes = Math.min(file.syncedBytes, file.content.length());
        }

        @Override
        public void sync() throws IOException {
            requireOpen();
            FakeDisk.this.sync();
            file.syncedBytes = file.content.length();
        }

        @Override
        public void close() {
            closed = true;
        }

        private void requireOpen() throws IOException {
            if (closed) {
                throw new IOException("the file is closed");
            }
        }
    }
}
