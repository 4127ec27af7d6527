package dev.lapse.host;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real folder. */
public final class FolderDisk implements Disk, Closeable {
    /** The JDK passes each write through a direct buffer of its size, which the thread then keeps. */
    private static final int MAX_WRITE_BYTES = 1 << 20;

    /**
     * POSIX locks belong to the process, and closing any descriptor of a file drops them. So a second server in this
     * JVM has to be turned away before it opens the file, and only state that all of them share can do that.
     */
    private static final Set<Path> LOCKED_BY_THIS_PROCESS = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final Map<Path, FileChannel> locks = new HashMap<>();

    public FolderDisk(Path root) {
        this.root = root.toAbsolutePath().normalize();
    }

    @Override
    public Appender append(String path) throws IOException {
        return new ChannelAppender(FileChannel.open(root.resolve(path), CREATE, APPEND));
    }

    @Override
    public InputStream read(String path) throws IOException {
        return Files.newInputStream(root.resolve(path));
    }

    @Override
    public @Nullable FileInfo info(String path) throws IOException {
        try {
            BasicFileAttributes file = Files.readAttributes(root.resolve(path), BasicFileAttributes.class);
            return new FileInfo(file.size(), file.lastModifiedTime().toMillis());
        } catch (NoSuchFileException absent) {
            return null;
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        Path path = root.resolve(folder);
        // Java 17 would open a named pipe to find that out, and wait for a writer.
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new NotDirectoryException(path.toString());
        }
        try (Stream<Path> files = Files.list(path)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        }
    }

    @Override
    public void move(String from, String to) throws IOException {
        Files.move(root.resolve(from), root.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(String path) throws IOException {
        Files.deleteIfExists(root.resolve(path));
    }

    @Override
    public void createFolder(String folder) throws IOException {
        Files.createDirectories(root.resolve(folder));
    }

    @Override
    public void syncFolder(String folder) throws IOException {
        Path path = root.resolve(folder);
        // Windows cannot open a folder as a file, and offers no other way to sync one.
        if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel channel = FileChannel.open(path)) {
                channel.force(true);
            }
        }
    }

    @Override
    public synchronized boolean tryLock(String path) throws IOException {
        Path file = root.toRealPath().resolve(path);
        if (!LOCKED_BY_THIS_PROCESS.add(file)) {
            return locks.containsKey(file);
        }
        try {
            FileChannel channel = FileChannel.open(file, CREATE, WRITE);
            locks.put(file, channel);
            if (channel.tryLock() != null) {
                return true;
            }
        } catch (IOException e) {
            unlock(file);
            throw e;
        }
        unlock(file);
        return false;
    }

    @Override
    public synchronized boolean isLockedByAnother(String path) throws IOException {
        Path file = root.toRealPath().resolve(path);
        if (locks.containsKey(file) || !Files.exists(file)) {
            return false;
        }
        boolean wasFree = tryLock(path);
        if (wasFree) {
            unlock(file);
        }
        return !wasFree;
    }

    /** Gives up the locks. */
    @Override
    public synchronized void close() throws IOException {
        for (Path file : List.copyOf(locks.keySet())) {
            unlock(file);
        }
    }

    private void unlock(Path file) throws IOException {
        FileChannel channel = locks.remove(file);
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            LOCKED_BY_THIS_PROCESS.remove(file);
        }
    }

    @Override
    public String describe(String path) {
        return root.resolve(path).toString();
    }

    private record ChannelAppender(FileChannel channel) implements Appender {
        @Override
        public void append(byte[] data, int offset, int length) throws IOException {
            int done = 0;
            while (done < length) {
                done += channel.write(ByteBuffer.wrap(data, offset + done, Math.min(length - done, MAX_WRITE_BYTES)));
            }
        }

        @Override
        public void truncate(long length) throws IOException {
            channel.truncate(length);
        }

        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
