package dev.lapse.engine.memory;

/** What the running snapshot, if there is one, asks of memory. */
public interface SnapshotLoad {
    SnapshotLoad NONE = new SnapshotLoad() {};

    default boolean isRunning() {
        return false;
    }

    /** What is on its way to the disk. */
    default long queuedBytes() {
        return 0;
    }

    /** Whether writers are adding to that queue faster than the disk takes it. */
    default boolean isBackedUp() {
        return false;
    }
}
