package dev.lapse.bytes;

/** The hash slots of Redis Cluster. */
public final class Slot {
    public static final int COUNT = 16_384;

    private static final int POLYNOMIAL = 0x1021;

    /** Row {@code n} holds the CRC of each byte followed by {@code n} zero bytes, so that four need not wait for each other. */
    private static final char[] TABLE = table();

    private Slot() {}

    /** By the CRC-16 (XMODEM) of the key, or of its hash tag: what stands in its first braces, if anything does. */
    public static int of(Bytes key) {
        int open = key.find('{', 0);
        int close = key.find('}', open);
        boolean tagged = close < key.length() && close > open + 1;
        int at = tagged ? open + 1 : 0;
        int end = tagged ? close : key.length();
        int crc = 0;
        for (; at <= end - 4; at += 4) {
            crc = (entry(3, (crc >> 8) ^ key.at(at)) ^ entry(2, crc ^ key.at(at + 1)))
                    ^ (entry(1, key.at(at + 2)) ^ entry(0, key.at(at + 3)));
        }
        for (; at < end; at++) {
            crc = (crc << 8) ^ entry(0, (crc >> 8) ^ key.at(at));
        }
        return crc & (COUNT - 1);
    }

    private static int entry(int row, int lowByte) {
        return TABLE[row * 256 + (lowByte & 0xff)];
    }

    private static char[] table() {
        char[] table = new char[4 * 256];
        for (int at = 0; at < table.length; at++) {
            int crc = at < 256 ? at << 8 : table[at - 256];
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc << 1) ^ (-((crc >> 15) & 1) & POLYNOMIAL);
            }
            table[at] = (char) crc;
        }
        return table;
    }
}
