package dev.lapse.persistence.snapshot;

import java.io.IOException;

/** Where a snapshot's bytes go. It is called on a worker's thread: writes, and then either a commit or a discard. */
public interface SnapshotTarget {
    /** The array is used again after the call. */
    void write(byte[] data, int offset, int length) throws IOException;

    /** The snapshot is whole. If this fails, {@link #discard()} follows. */
    void commit() throws IOException;

    void discard() throws IOException;
}
