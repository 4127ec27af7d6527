package dev.lapse.bytes;

/** The hash slots of Redis Cluster. */
public final class Slot {
    public static final int COUNT = 16_384;

    private Slot() {}

    /** By the CRC-16 (XMODEM) of the key, or of its hash tag: what stands in its first braces, if anything does. */
    public static int of(Bytes key) {
        int open = key.find('{', 0);
        int close = key.find('}', open);
        boolean tagged = close < key.length() && close > open + 1;
        int crc = 0;
        for (int i = tagged ? open + 1 : 0, end = tagged ? close : key.length(); i < end; i++) {
            // Eight steps of the division by x^16 + x^12 + x^5 + 1 at once.
            int top = ((crc >> 8) ^ key.at(i)) & 0xff;
            top ^= top >> 4;
            crc = (crc << 8) ^ (top << 12) ^ (top << 5) ^ top;
        }
        return crc & (COUNT - 1);
    }
}
