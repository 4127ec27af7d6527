package dev.lapse.store;

import java.util.function.Consumer;

/** Something whose bytes lie in {@link Chunks}, and which therefore has to be freed. */
public interface Chunked {
    /** All that it holds, in chunks and on the heap, in constant time. */
    long memoryBytes();

    /** Once it is in a {@link RecordStore}, it gains no further {@link Chunks} until it is put there again. */
    void forEachChunks(Consumer<Chunks> visitor);
}
