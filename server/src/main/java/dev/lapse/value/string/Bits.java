package dev.lapse.value.string;

import dev.lapse.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A string as a row of bits. Bit 0 is the highest of the first byte, and bits past the end read as zero. */
public final class Bits {
    public static final long NOT_FOUND = -1;

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** How many bits of a long string are copied to the heap at a time. */
    private static final long WINDOW_BITS = 32 * 1024 * Byte.SIZE;

    private Bits() {}

    /** The bytes that a string needs to hold this bit. */
    public static long bytesToHold(long offset) {
        return (offset >> 3) + 1;
    }

    public static boolean get(StringValue string, long offset) {
        return bytesToHold(offset) <= string.length() && (string.at((int) (offset >> 3)) & mask(offset)) != 0;
    }

    /** The string must be long enough. */
    public static void set(StringValue string, long offset, boolean bit) {
        int at = (int) (offset >> 3);
        byte old = string.at(at);
        string.set(at, bit ? old | mask(offset) : old & ~mask(offset));
    }

    private static int mask(long offset) {
        return 0x80 >> (offset & 7);
    }

    /** The ones from bit {@code from} up to but not including bit {@code to}. */
    public static long count(StringValue string, long from, long to) {
        long ones = 0;
        for (long start = from & -Byte.SIZE; start < to; start += WINDOW_BITS) {
            long end = Math.min(to, start + WINDOW_BITS);
            ones += count(window(string, start, end), Math.max(0, from - start), end - start);
        }
        return ones;
    }

    private static long count(Bytes string, long from, long to) {
        long ones = 0;
        long at = from;
        while (at < to) {
            if (startsWord(at, to)) {
                int first = (int) (at >> 3);
                int words = (int) ((to - at) / Long.SIZE);
                for (int i = 0; i < words; i++) {
                    ones += Long.bitCount(word(string, first + i * Long.BYTES));
                }
                at += (long) words * Long.SIZE;
            } else if (isSet(string, at++)) {
                ones++;
            }
        }
        return ones;
    }

    /** Where the bit first occurs from {@code from} up to but not including {@code to}, or {@link #NOT_FOUND}. */
    public static long find(StringValue string, boolean bit, long from, long to) {
        for (long start = from & -Byte.SIZE; start < to; start += WINDOW_BITS) {
            long end = Math.min(to, start + WINDOW_BITS);
            long found = find(window(string, start, end), bit, Math.max(0, from - start), end - start);
            if (found != NOT_FOUND) {
                return start + found;
            }
        }
        return NOT_FOUND;
    }

    private static long find(Bytes string, boolean bit, long from, long to) {
        long withoutIt = bit ? 0 : -1;
        long at = from;
        while (at < to) {
            if (startsWord(at, to) && word(string, (int) (at >> 3)) == withoutIt) {
                at += Long.SIZE;
            } else if (isSet(string, at) == bit) {
                return at;
            } else {
                at++;
            }
        }
        return NOT_FOUND;
    }

    private static Bytes window(StringValue string, long firstBit, long endBit) {
        return string.read((int) (firstBit >> 3), (int) bytesToHold(endBit - 1));
    }

    private static boolean isSet(Bytes string, long offset) {
        return (string.at((int) (offset >> 3)) & mask(offset)) != 0;
    }

    private static boolean startsWord(long offset, long end) {
        return (offset & 7) == 0 && end - offset >= Long.SIZE;
    }

    private static long word(Bytes string, int at) {
        return (long) WORD.get(string.array(), string.offset() + at);
    }
}
