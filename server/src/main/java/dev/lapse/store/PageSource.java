package dev.lapse.store;

import java.nio.ByteBuffer;

/** Where pages come from. */
public interface PageSource {
    /** For a server inside another program, which gets no JVM flags and must leave nothing behind. */
    PageSource HEAP = size -> new Block(ByteBuffer.allocate(size), () -> {});

    /** Zeroed memory, and the way to give it back. */
    record Block(ByteBuffer bytes, Runnable release) {}

    Block allocate(int size);
}
