package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What a key holds.
 *
 * <p>A small value has no object of its own between commands. It lives as its {@link #packed()} bytes inside the key's
 * record, off the heap, and its class's static {@code unpack(byte[])} wraps a fresh copy of them for each command. A
 * larger value stays on the heap, and the record holds a handle to it.
 *
 * <p>A value copies the {@link Bytes} that it keeps. Those that it hands out are borrowed until it next changes, except
 * for what it has removed, which stays valid.
 */
public interface Value {
    /** The most that a collection packs into its record: it is copied in and out for every command. */
    int MAX_PACKED_BYTES = 1024;

    /** Whether the key goes away, as it does when a collection loses its last element. */
    boolean isExhausted();

    /** The whole value as bytes while it is small enough for its record, otherwise null. In constant time. */
    @Nullable
    Bytes packed();

    /** The heap bytes that the value holds, in constant time. */
    long memoryBytes();

    /** The name that {@code OBJECT ENCODING} gives: Redis's for the nearest equivalent. */
    String encoding();

    /** Pulls the elements with these hashes into the cache, ahead of their use. It overwrites the hashes. */
    default void prefetch(int[] elementHashes, int count) {}

    /** A copy that shares nothing which can change. */
    Value copy();
}
