package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import java.io.IOException;

/** A string that is read in pieces, since it may be too long for one slice or for the heap. */
final class LongString {
    private static final int PIECE_BYTES = 16 * 1024;

    /** How far an LZF reference can reach back, and how much it can repeat. */
    private static final int MAX_DISTANCE = 8192;

    private static final int MAX_REPEAT = 264;
    private static final int MAX_LITERALS = 32;

    private final RdbInput input;
    private final boolean compressed;
    private final long endOffset;
    private final byte[] window = new byte[MAX_DISTANCE + PIECE_BYTES + MAX_REPEAT];
    private int filled;
    private long missingBytes;

    /** The string takes {@code storedBytes} of the input from here on. */
    LongString(RdbInput input, int length, int storedBytes, boolean compressed) {
        this.input = input;
        this.compressed = compressed;
        this.endOffset = input.offset() + storedBytes;
        this.missingBytes = length;
    }

    boolean hasNext() {
        return missingBytes > 0;
    }

    /** Borrowed until the next call. */
    Bytes next() throws IOException {
        Bytes piece = compressed ? decompressSome() : input.raw((int) Math.min(PIECE_BYTES, missingBytes));
        missingBytes -= piece.length();
        require(missingBytes > 0 || (missingBytes == 0 && input.offset() == endOffset));
        return piece;
    }

    /** The library decodes only a whole string into one array. */
    private Bytes decompressSome() throws IOException {
        int start = Math.min(filled, MAX_DISTANCE);
        System.arraycopy(window, filled - start, window, 0, start);
        filled = start;
        while (filled - start < Math.min(PIECE_BYTES, missingBytes)) {
            int control = input.unsignedByte();
            if (control < MAX_LITERALS) {
                for (int left = control + 1; left > 0; left--) {
                    window[filled++] = (byte) input.unsignedByte();
                }
            } else {
                repeat(control);
            }
            require(input.offset() <= endOffset);
        }
        return Bytes.wrap(window, start, filled - start);
    }

    private void repeat(int control) throws IOException {
        int length = 2 + (control >> 5) + (control >> 5 == 7 ? input.unsignedByte() : 0);
        int distance = 1 + ((control & 0x1f) << 8 | input.unsignedByte());
        require(distance <= filled);
        for (int left = length; left > 0; left--, filled++) {
            window[filled] = window[filled - distance];
        }
    }

    private void require(boolean condition) throws RdbFormatException {
        input.require(condition, "a compressed string is damaged");
    }
}
