package dev.lapse.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A binary-safe string: a window on a byte array.
 *
 * <p>A {@code Bytes} that is passed in or handed out is <em>borrowed</em>. A command's arguments look into the
 * connection's input buffer, and an element looks into its collection, so they hold only until the command returns or
 * the collection changes. Whoever keeps one longer takes a {@link #copy()}.
 */
public final class Bytes implements Comparable<Bytes> {
    public static final Bytes EMPTY = wrap(new byte[0]);

    /** Polymur bounds collisions for any input while its seed is secret. A simulation fixes the seed to replay. */
    private static final Hasher64 HASHER =
            Hashing.polymurHash2_0(0, Long.getLong("lapse.hashSeed", new SecureRandom().nextLong()));

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int MAX_WORDWISE_BYTES = 24;

    private byte[] array;
    private int offset;
    private int length;
    private int hash;

    private Bytes(byte[] array, int offset, int length) {
        this.array = array;
        this.offset = offset;
        this.length = length;
    }

    public static Bytes wrap(byte[] array) {
        return new Bytes(array, 0, array.length);
    }

    public static Bytes wrap(byte[] array, int offset, int length) {
        return new Bytes(array, offset, length);
    }

    public static Bytes of(String text) {
        return wrap(text.getBytes(UTF_8));
    }

    public static Bytes of(long number) {
        return of(Long.toString(number));
    }

    /** A window that its owner moves with {@link #point}, where an object for each use would be too dear. */
    public static Bytes movable() {
        return new Bytes(EMPTY.array, 0, 0);
    }

    /** Moves a window made by {@link #movable()}. */
    public Bytes point(byte[] array, int offset, int length) {
        this.array = array;
        this.offset = offset;
        this.length = length;
        this.hash = 0;
        return this;
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    public boolean isEmpty() {
        return length == 0;
    }

    public byte at(int index) {
        return array[offset + index];
    }

    /** Eight bytes as one number, with the first in the lowest place. */
    public long wordAt(int index) {
        return (long) WORDS.get(array, offset + index);
    }

    /** As {@link #wordAt}, for the first bytes of a string of any length. Those that it lacks are zero. */
    public long firstWord() {
        if (offset > array.length - Long.BYTES) {
            return (long) WORDS.get(Arrays.copyOf(toArray(), Long.BYTES), 0);
        }
        return length >= Long.BYTES ? wordAt(0) : wordAt(0) & ~(-1L << (Byte.SIZE * length));
    }

    public Bytes slice(int from, int to) {
        return new Bytes(array, offset + from, to - from);
    }

    /** As much of its start as fits in so many bytes. */
    public Bytes limit(int maxBytes) {
        return slice(0, Math.min(length, maxBytes));
    }

    /** Where the letter is next, from this place on, or the length if it does not come. */
    public int find(char letter, int from) {
        int at = from;
        while (at < length && at(at) != letter) {
            at++;
        }
        return at;
    }

    public Bytes copy() {
        Bytes copy = wrap(toArray());
        copy.hash = hash;
        return copy;
    }

    public byte[] toArray() {
        return Arrays.copyOfRange(array, offset, offset + length);
    }

    public boolean startsWith(Bytes prefix) {
        return length >= prefix.length && prefix.equalsRange(array, offset, prefix.length);
    }

    public boolean equalsRange(byte[] other, int otherOffset, int otherLength) {
        if (length != otherLength) {
            return false;
        }
        int last = length - Long.BYTES;
        // Two words, which may overlap, cover the usual key.
        if (last >= 0 && last <= Long.BYTES) {
            return wordAt(last) == (long) WORDS.get(other, otherOffset + last)
                    && wordAt(0) == (long) WORDS.get(other, otherOffset);
        }
        return Arrays.equals(array, offset, offset + length, other, otherOffset, otherOffset + length);
    }

    /** Whether a little-endian buffer has these bytes at a place. The last word overlaps, so most keys need no loop. */
    public boolean isAt(ByteBuffer buffer, int at) {
        int last = length - Long.BYTES;
        if (last < 0) {
            return compareTo(buffer, at, length) == 0;
        }
        for (int i = Long.BYTES; i < last; i += Long.BYTES) {
            if (buffer.getLong(at + i) != wordAt(i)) {
                return false;
            }
        }
        return buffer.getLong(at) == wordAt(0) && buffer.getLong(at + last) == wordAt(last);
    }

    /** As {@link #compareTo(Bytes)}, with a stretch of a little-endian buffer. */
    public int compareTo(ByteBuffer buffer, int at, int otherLength) {
        int common = Math.min(length, otherLength);
        int same = 0;
        while (same + Long.BYTES <= common && buffer.getLong(at + same) == wordAt(same)) {
            same += Long.BYTES;
        }
        while (same < common && buffer.get(at + same) == at(same)) {
            same++;
        }
        return same == common ? length - otherLength : Byte.compareUnsigned(at(same), buffer.get(at + same));
    }

    /** A few whole words, the last overlapping, are quicker than the buffer's own copy. It must be little-endian. */
    public void copyTo(ByteBuffer buffer, int at) {
        int last = length - Long.BYTES;
        if (length > MAX_WORDWISE_BYTES) {
            buffer.put(at, array, offset, length);
            return;
        }
        if (last < 0) {
            for (int i = 0; i < length; i++) {
                buffer.put(at + i, array[offset + i]);
            }
            return;
        }
        for (int i = 0; i < last; i += Long.BYTES) {
            buffer.putLong(at + i, wordAt(i));
        }
        buffer.putLong(at + last, wordAt(last));
    }

    /** A few moves that overlap are quicker than the call which copies a longer string. */
    public void copyTo(byte[] target, int at) {
        int last = length - Long.BYTES;
        if (last >= 0 && length <= MAX_WORDWISE_BYTES) {
            WORDS.set(target, at, wordAt(0));
            WORDS.set(target, at + last / 2, wordAt(last / 2));
            WORDS.set(target, at + last, wordAt(last));
        } else if (length > 0 && length < Integer.BYTES) {
            target[at] = at(0);
            target[at + length / 2] = at(length / 2);
            target[at + length - 1] = at(length - 1);
        } else {
            System.arraycopy(array, offset, target, at, length);
        }
    }

    /** Fills an array from a buffer, in the way of {@link #copyTo}. */
    public static Bytes copyFrom(ByteBuffer buffer, int at, byte[] copy) {
        int last = copy.length - Long.BYTES;
        if (copy.length > MAX_WORDWISE_BYTES) {
            buffer.get(at, copy);
        } else if (last < 0) {
            for (int i = 0; i < copy.length; i++) {
                copy[i] = buffer.get(at + i);
            }
        } else {
            for (int i = 0; i < last; i += Long.BYTES) {
                WORDS.set(copy, i, buffer.getLong(at + i));
            }
            WORDS.set(copy, last, buffer.getLong(at + last));
        }
        return wrap(copy);
    }

    /** Whether this is the keyword, given in upper case, in any letter case. */
    public boolean is(String keyword) {
        if (length != keyword.length()) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            int letter = array[offset + i];
            if ((letter >= 'a' && letter <= 'z' ? letter - ('a' - 'A') : letter) != keyword.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Keyed for each process, so that no client can choose keys that collide. Every bit is well mixed. */
    static int hash(byte[] array, int offset, int length) {
        return (int) HASHER.hashBytesToLong(array, offset, length);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            hash = hash(array, offset, length);
        }
        return hash;
    }

    /** As {@link #equals}. An equal string takes this one's hash, and so need not work out its own. */
    public boolean sharesHashWith(Bytes other) {
        boolean equal = equals(other);
        if (equal) {
            other.hash = hashCode();
        }
        return equal;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes that && equalsRange(that.array, that.offset, that.length);
    }

    @Override
    public int compareTo(Bytes that) {
        return Arrays.compareUnsigned(
                array, offset, offset + length, that.array, that.offset, that.offset + that.length);
    }

    /** The bytes as a double-quoted ASCII literal, as {@code MONITOR} shows them and a configuration file reads them. */
    public String quoted() {
        StringBuilder text = new StringBuilder(length + 2).append('"');
        for (int i = 0; i < length; i++) {
            int letter = at(i) & 0xff;
            int escape = "\\\"\n\r\t\007\b".indexOf(letter);
            if (escape >= 0) {
                text.append('\\').append("\\\"nrtab".charAt(escape));
            } else if (letter >= ' ' && letter <= '~') {
                text.append((char) letter);
            } else {
                text.append("\\x").append(Character.forDigit(letter >> 4, 16));
                text.append(Character.forDigit(letter & 15, 16));
            }
        }
        return text.append('"').toString();
    }

    @Override
    public String toString() {
        return new String(array, offset, length, UTF_8);
    }
}
