package dev.lapse.engine.memory;

/** What the clients' buffers ask of memory. */
public interface ClientLoad {
    default long totalBytes() {
        return 0;
    }

    /** The most that {@link #giveWay} can free. */
    default long spareBytes() {
        return 0;
    }

    /** Drops the clients that hold most, for a server that is short of memory. */
    default void giveWay() {}
}
