package dev.lapse.store;

import java.nio.ByteBuffer;

/** Where pages come from. */
public interface PageSource {
    /** For a server inside another program, which gets no JVM flags and must leave nothing behind. */
    PageSource HEAP = size -> new Block(ByteBuffer.allocate(size), 0, () -> {});

    /** Zeroed memory, and the way to give it back. Its address is good for {@link #prefetch} alone. */
    record Block(ByteBuffer bytes, long address, Runnable release) {}

    Block allocate(int size);

    /** Pulls these places into the cache, if it can. Each has to lie within a block that has not been released. */
    default void prefetch(long[] addresses, int count) {}
}
