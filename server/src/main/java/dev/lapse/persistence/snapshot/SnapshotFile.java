package dev.lapse.persistence.snapshot;

import dev.lapse.host.Disk;
import java.io.IOException;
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
