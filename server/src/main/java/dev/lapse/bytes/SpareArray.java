package dev.lapse.bytes;

/** A large array that {@link Buffer}s of one thread use in turn, so that each need not grow its own again and again. */
public final class SpareArray {
    static final int MIN_BYTES = 32 * 1024;
    private static final int MAX_BYTES = 1 << 20;

    private byte[] array = Bytes.EMPTY.array();

    void keep(byte[] unused) {
        array = unused.length > MIN_BYTES && unused.length <= MAX_BYTES ? unused : array;
    }

    int length() {
        return array.length;
    }

    byte[] take() {
        byte[] taken = array;
        array = Bytes.EMPTY.array();
        return taken;
    }
}
