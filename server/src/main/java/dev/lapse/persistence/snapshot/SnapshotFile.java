package dev.lapse.persistence.snapshot;

import dev.lapse.host.Disk;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A file that is written under another name, and takes its own only when it is whole. */
public final class SnapshotFile implements SnapshotTarget {
    public static final String UNFINISHED = ".tmp";

    private final Disk disk;
    private final String path;
    private final boolean durable;
    private Disk.@Nullable Appender file;

    private SnapshotFile(Disk disk, String path, boolean durable) {
        this.disk = disk;
        this.path = path;
        this.durable = durable;
    }

    /** Synced, with its folder. */
    public static SnapshotFile durable(Disk disk, String path) {
        return new SnapshotFile(disk, path, true);
    }

    /** Not synced, for a file that only this process will read. */
    public static SnapshotFile scratch(Disk disk, String path) {
        return new SnapshotFile(disk, path, false);
    }

    /** Writes a {@linkplain #durable durable} file in one go, or leaves the old one and nothing else. */
    public static void store(Disk disk, String path, InputStream content) throws IOException {
        SnapshotFile file = durable(disk, path);
        try {
            byte[] chunk = new byte[1 << 16];
            for (int length = content.read(chunk); length >= 0; length = content.read(chunk)) {
                file.write(chunk, 0, length);
            }
            file.commit();
        } catch (IOException e) {
            file.discard();
            throw e;
        }
    }

    @Override
    public void write(byte[] data, int offset, int length) throws IOException {
        file().append(data, offset, length);
    }

    @Override
    public void commit() throws IOException {
        if (durable) {
            file().sync();
        }
        file().close();
        disk.move(path + UNFINISHED, path);
        if (durable) {
            disk.syncFolder(path.substring(0, Math.max(0, path.lastIndexOf('/'))));
        }
    }

    @Override
    public void discard() throws IOException {
        if (file != null) {
            file.close();
            disk.delete(path + UNFINISHED);
        }
    }

    private Disk.Appender file() throws IOException {
        if (file == null) {
            file = disk.create(path + UNFINISHED);
        }
        return file;
    }
}
