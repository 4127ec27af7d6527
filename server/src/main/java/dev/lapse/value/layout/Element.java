package dev.lapse.value.layout;

import dev.lapse.bytes.Bytes;

/**
 * The layout of a collection's element: its length, seven bits a byte, then its bytes.
 * <p>A {@link PackedList} holds elements end to end, and so does a stream entry.
 */
public final class Element {
    private Element() {}

    public static int encodedBytes(int length) {
        return prefixBytes(length) + length;
    }

    static void write(Bytes element, byte[] target, int start) {
        int at = start;
        int rest = element.length();
        for (; rest >= 0x80; rest >>>= 7) {
            target[at++] = (byte) (rest | 0x80);
        }
        target[at++] = (byte) rest;
        System.arraycopy(element.array(), element.offset(), target, at, element.length());
    }

    public static Bytes read(byte[] source, int start) {
        int length = length(source, start);
        return Bytes.wrap(source, start + prefixBytes(length), length);
    }

    static boolean matches(byte[] source, int start, Bytes wanted) {
        int length = length(source, start);
        return length == wanted.length() && wanted.equalsRange(source, start + prefixBytes(length), length);
    }

    public static int end(byte[] source, int start) {
        return start + encodedBytes(length(source, start));
    }

    /** What the JVM spends on the array: a header, and padding to eight bytes. */
    public static long memoryBytes(byte[] array) {
        return (16L + array.length + 7) & ~7L;
    }

    private static int length(byte[] source, int start) {
        int length = source[start];
        if (length >= 0) {
            return length;
        }
        length &= 0x7f;
        for (int at = start, shift = 7; source[at++] < 0; shift += 7) {
            length |= (source[at] & 0x7f) << shift;
        }
        return length;
    }

    private static int prefixBytes(int length) {
        return length < 0x80 ? 1 : (38 - Integer.numberOfLeadingZeros(length)) / 7;
    }
}
