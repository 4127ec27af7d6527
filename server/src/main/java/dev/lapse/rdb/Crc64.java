package dev.lapse.rdb;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Redis's checksum: the reflected Jones polynomial, from zero, eight bytes a step. Any thread may use it. */
public final class Crc64 {
    private static final long POLYNOMIAL = Long.reverse(0xad93d23594c935a9L);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Row {@code n} holds the checksum of each byte followed by {@code n} zero bytes. */
    private static final long[] TABLE = table();

    private Crc64() {}

    private static long[] table() {
        long[] table = new long[8 * 256];
        for (int at = 0; at < table.length; at++) {
            long crc = at < 256 ? at : table[at - 256];
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >>> 1) ^ (-(crc & 1) & POLYNOMIAL);
            }
            table[at] = crc;
        }
        return table;
    }

    /** The checksum of what gave {@code previous} followed by these bytes. */
    public static long update(long previous, byte[] data, int offset, int length) {
        long crc = previous;
        int at = offset;
        int end = offset + length;
        for (; at <= end - 8; at += 8) {
            long word = crc ^ (long) LONGS.get(data, at);
            crc = (entry(7, word) ^ entry(6, word >>> 8) ^ entry(5, word >>> 16) ^ entry(4, word >>> 24))
                    ^ (entry(3, word >>> 32) ^ entry(2, word >>> 40) ^ entry(1, word >>> 48) ^ entry(0, word >>> 56));
        }
        for (; at < end; at++) {
            crc = entry(0, crc ^ data[at]) ^ (crc >>> 8);
        }
        return crc;
    }

    private static long entry(int row, long lowByte) {
        return TABLE[row * 256 + ((int) lowByte & 0xff)];
    }
}
