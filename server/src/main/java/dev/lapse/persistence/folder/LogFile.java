package dev.lapse.persistence.folder;

import dev.lapse.bytes.Buffer;
import dev.lapse.host.Disk;
import java.io.IOException;

/** The increment that is being written. What the disk refuses waits here, in order, for {@link #retry()}. */
public final class LogFile {
    private static final int CHECKSUM_EVERY_BYTES = 4096;

    private final Disk.Appender file;
    private final long sequence;
    private final LogChecksum checksum = new LogChecksum();
    private final Buffer backlog = new Buffer();
    private long writtenBytes;
    private long syncedBytes;

    /** The file's first {@code bytes} are on disk. */
    public LogFile(Disk.Appender file, long sequence, long bytes) {
        this.file = file;
        this.sequence = sequence;
        this.writtenBytes = bytes;
        this.syncedBytes = bytes;
    }

    /** Writes whole records in one call, or adds them to the backlog if there is one. It may append to the buffer. */
    public void write(Buffer records, boolean isLast) throws IOException {
        checksum.add(records.array(), 0, records.length());
        if (checksum.bytes() >= (isLast ? 1 : CHECKSUM_EVERY_BYTES)) {
            records.put(checksum.finish()).put('\r').put('\n');
        }
        if (backlog.isEmpty() && !records.isEmpty()) {
            try {
                append(records);
            } catch (IOException e) {
                backlog.put(records.view());
                throw e;
            }
        } else {
            backlog.put(records.view());
        }
    }

    public void retry() throws IOException {
        file.truncate(writtenBytes);
        append(backlog);
        backlog.clear(0);
    }

    private void append(Buffer records) throws IOException {
        try {
            file.append(records.array(), 0, records.length());
        } catch (IOException e) {
            try {
                file.truncate(writtenBytes);
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        writtenBytes += records.length();
    }

    /** Another thread may call this, and sync the {@link #appender()}. */
    public void syncAndClose() throws IOException {
        try (file) {
            file.sync();
        }
    }

    public Disk.Appender appender() {
        return file;
    }

    public long sequence() {
        return sequence;
    }

    public long writtenBytes() {
        return writtenBytes;
    }

    public int backlogBytes() {
        return backlog.length();
    }

    public long syncedBytes() {
        return syncedBytes;
    }

    public void noteSynced(long bytes) {
        syncedBytes = Math.max(syncedBytes, bytes);
    }
}
