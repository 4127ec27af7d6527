package dev.lapse.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes that never change. As a Java string it has a letter for each byte, so that any bytes can be in a message. */
public final class LuaString extends Collectable {
    /** How much of a script's text a message quotes. */
    public static final int MAX_EXCERPT_BYTES = 1024;

    static final int OVERHEAD_BYTES = 44;

    final byte[] array;
    private int hash;

    LuaString(byte[] array) {
        this.array = array;
    }

    /** For a name or a message of the program's own. Whatever a script makes comes from {@link Heap#string}. */
    public static LuaString of(String text) {
        return new LuaString(text.getBytes(ISO_8859_1));
    }

    public int length() {
        return array.length;
    }

    /** The byte at an index, from 0 to 255. */
    public int at(int index) {
        return array[index] & 0xff;
    }

    /** Its own memory, which must not be changed. */
    public Bytes bytes() {
        return Bytes.wrap(array);
    }

    public Bytes slice(int from, int to) {
        return Bytes.wrap(array, from, to - from);
    }

    /** Its start, for a name or a message, since no copy in a Java string is counted. */
    public String excerpt() {
        return new String(array, 0, Math.min(array.length, MAX_EXCERPT_BYTES), ISO_8859_1);
    }

    /** The hash of Redis's Lua. It decides the order of a table's fields, which shows in {@code cjson.encode}. */
    @Override
    public int hashCode() {
        if (hash == 0) {
            int mixed = array.length;
            for (int i = array.length - 1; i >= 0; i--) {
                mixed ^= (mixed << 5) + (mixed >>> 2) + at(i);
            }
            hash = mixed;
        }
        return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LuaString that && Arrays.equals(array, that.array);
    }

    @Override
    public String toString() {
        return new String(array, ISO_8859_1);
    }

    @Override
    long visit(HeapWalk walk) {
        return (long) OVERHEAD_BYTES + array.length;
    }

    @Override
    String typeName() {
        return "string";
    }
}
