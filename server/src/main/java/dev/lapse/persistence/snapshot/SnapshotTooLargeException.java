package dev.lapse.persistence.snapshot;

import java.io.IOException;

/** A snapshot does not fit in the memory that is left. */
public final class SnapshotTooLargeException extends IOException {
    private static final long serialVersionUID = 1;

    public SnapshotTooLargeException() {
        super("the snapshot does not fit in memory");
    }
}
