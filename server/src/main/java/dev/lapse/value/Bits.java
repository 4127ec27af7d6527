package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A string as a row of bits. Bit 0 is the highest of the first byte, and bits past the end read as zero. */
public final class Bits {
    public static final long NOT_FOUND = -1;

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Bits() {}

    /** The bytes that a string needs to hold this bit. */
    public static long bytesToHold(long offset) {
        return (offset >> 3) + 1;
    }

    public static boolean get(Bytes string, long offset) {
        return bytesToHold(offset) <= string.length() && (string.at((int) (offset >> 3)) & mask(offset)) != 0;
    }

    /** The string must be long enough. */
    public static void set(StringValue string, long offset, boolean bit) {
        int at = (int) (offset >> 3);
        byte old = string.array()[at];
        string.array()[at] = (byte) (bit ? old | mask(offset) : old & ~mask(offset));
    }

    private static int mask(long offset) {
        return 0x80 >> (offset & 7);
    }

    /** The ones from bit {@code from} up to but not including bit {@code to}. */
    public static long count(Bytes string, long from, long to) {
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
            } else if (get(string, at++)) {
                ones++;
            }
        }
        return ones;
    }

    /** Where the bit first occurs from {@code from} up to but not including {@code to}, or {@link #NOT_FOUND}. */
    public static long find(Bytes string, boolean bit, long from, long to) {
        long withoutIt = bit ? 0 : -1;
        long at = from;
        while (at < to) {
            if (startsWord(at, to) && word(string, (int) (at >> 3)) == withoutIt) {
                at += Long.SIZE;
            } else if (get(string, at) == bit) {
                return at;
            } else {
                at++;
            }
        }
        return NOT_FOUND;
    }

    private static boolean startsWord(long offset, long end) {
        return (offset & 7) == 0 && end - offset >= Long.SIZE;
    }

    private static long word(Bytes string, int at) {
        return (long) WORD.get(string.array(), string.offset() + at);
    }
}
