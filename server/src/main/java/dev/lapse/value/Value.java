package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunked;
import dev.lapse.store.Chunks;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a key holds.
 *
 * <p>A small value has no object of its own between commands. It lives as its {@link #packed()} bytes inside the key's
 * record, and its class's {@code unpack} wraps a fresh copy of them for each command. A large value keeps its bytes in
 * {@link Chunks}, and only a thin directory on the heap.
 *
 * <p>A value copies the {@link Bytes} that it keeps. Those that it hands out are borrowed until it next changes, except
 * for what it has removed, which stays valid.
 */
public interface Value extends Chunked {
    /** The most that a collection packs into its record: it is copied in and out for every command. */
    int MAX_PACKED_BYTES = 4096;

    /** Whether the key goes away, as it does when a collection loses its last element. */
    boolean isExhausted();

    /** The whole value as bytes while it is small enough for its record, otherwise null. In constant time. */
    @Nullable
    Bytes packed();

    /** How many elements, fields or entries it stores. A string is one. */
    long elementCount();

    /** The name that {@code OBJECT ENCODING} gives: Redis's for the nearest equivalent. */
    String encoding();

    /** Pulls the elements with these hashes into the cache, ahead of their use. It overwrites the hashes. */
    default void prefetch(int[] elementHashes, int count) {}

    /** A copy that does not see later changes. Its chunks are made by {@link Chunks#duplicate}, or shared. */
    Value copy(UnaryOperator<Chunks> copier);
}
