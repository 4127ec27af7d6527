package dev.lapse.rdb;

import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.impl.VanillaChunkDecoder;
import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.stream.StreamId;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the format's numbers and strings, and keeps their checksum. No stated length is trusted: memory is taken only
 * as the bytes arrive.
 */
final class RdbInput {
    private static final int WINDOW_BYTES = 1 << 16;
    private static final int KEPT_SCRATCH_BYTES = 1 << 20;

    /** LZF's longest back reference makes 264 bytes of three. */
    private static final int MAX_LZF_RATIO = 88;

    private final InputStream source;
    private final int maxStringBytes;
    private final Buffer compressed = new Buffer(0);
    private final IntConsumer beforeGrowth;
    private final byte[] window;
    private int position;
    private int limit;
    private long windowOffset;
    private long checksumBeforeWindow;
    private long savedByCompression;
    private long strings;

    RdbInput(InputStream source, ChunkPool.Guard guard) {
        this.beforeGrowth = guard::beforeUsing;
        this.source = source;
        this.maxStringBytes = Buffer.MAX_BYTES;
        this.window = new byte[WINDOW_BYTES];
    }

    /** Reads the bytes where they lie. */
    RdbInput(Bytes all, long maxStringBytes, ChunkPool.Guard guard) {
        this.beforeGrowth = guard::beforeUsing;
        this.source = InputStream.nullInputStream();
        this.maxStringBytes = (int) Math.min(maxStringBytes, Buffer.MAX_BYTES);
        this.window = all.array();
        this.position = all.offset();
        this.limit = all.offset() + all.length();
        this.windowOffset = -position;
    }

    long offset() {
        return windowOffset + position;
    }

    long uncompressedOffset() {
        return offset() + savedByCompression;
    }

    long strings() {
        return strings;
    }

    /** Of everything read so far from a stream. */
    long checksum() {
        return Crc64.update(checksumBeforeWindow, window, 0, position);
    }

    RdbFormatException fault(String problem) {
        return new RdbFormatException(problem, offset());
    }

    void require(boolean condition, String problem) throws RdbFormatException {
        if (!condition) {
            throw fault(problem);
        }
    }

    int unsignedByte() throws IOException {
        if (position == limit) {
            refill();
        }
        return window[position++] & 0xff;
    }

    private void refill() throws IOException {
        slide();
        require(limit > 0, "the data ends too early");
    }

    /** Moves what is unread to the window's start, and reads on behind it. */
    private void slide() throws IOException {
        checksumBeforeWindow = checksum();
        windowOffset += position;
        limit -= position;
        System.arraycopy(window, position, window, 0, limit);
        position = 0;
        limit += source.readNBytes(window, limit, window.length - limit);
    }

    /** Reads these few bytes if they come next. Only for a stream, since it moves what is left in the window. */
    boolean take(Bytes expected) throws IOException {
        if (limit - position < expected.length()) {
            slide();
        }
        boolean comes = Bytes.wrap(window, position, limit - position).startsWith(expected);
        position += comes ? expected.length() : 0;
        return comes;
    }

    /** A signed integer. */
    long littleEndian(int bytes) throws IOException {
        return Long.reverseBytes(bigEndian(bytes)) >> (64 - 8 * bytes);
    }

    long bigEndian(int bytes) throws IOException {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value = value << 8 | unsignedByte();
        }
        return value;
    }

    /** A number in the encoding of lengths, with all 64 bits. */
    long number() throws IOException {
        return number(unsignedByte());
    }

    private long number(int first) throws IOException {
        if (first < Format.LENGTH_14_BITS) {
            return first;
        }
        if (first < Format.LENGTH_32_BITS) {
            return (first & 0x3fL) << 8 | unsignedByte();
        }
        require(first <= Format.LENGTH_64_BITS, "a length has an unknown encoding");
        return bigEndian(first == Format.LENGTH_32_BITS ? 4 : 8);
    }

    StreamId id() throws IOException {
        return new StreamId(number(), number());
    }

    /** How many of something follow. */
    int count() throws IOException {
        long count = number();
        require(count >= 0 && count <= Integer.MAX_VALUE, "a count is out of range");
        return (int) count;
    }

    /** The next string, which lives in {@code scratch} until that is used again. */
    Bytes string(Buffer scratch) throws IOException {
        stringUpTo(Integer.MAX_VALUE, scratch);
        return scratch.view();
    }

    /** Reads the next string into {@code scratch} and returns null or, if it is longer than this, returns its pieces. */
    @Nullable
    LongString stringUpTo(int maxBytes, Buffer scratch) throws IOException {
        scratch.clear(KEPT_SCRATCH_BYTES);
        scratch.checkGrowthWith(beforeGrowth);
        strings++;
        int first = unsignedByte();
        if (first >= Format.STRING_INT_8 && first <= Format.STRING_INT_32) {
            scratch.putDecimal(littleEndian(1 << (first - Format.STRING_INT_8)));
            return null;
        }
        boolean isCompressed = first == Format.STRING_LZF;
        int storedBytes = stringLength(isCompressed ? number() : number(first));
        int length = isCompressed ? stringLength(number()) : storedBytes;
        require(
                !isCompressed || (length > 0 && length <= (long) storedBytes * MAX_LZF_RATIO),
                "a compressed string is damaged");
        savedByCompression += length - storedBytes;
        if (length > maxBytes) {
            return new LongString(this, length, storedBytes, isCompressed);
        }
        if (isCompressed) {
            decompress(storedBytes, length, scratch);
        } else {
            append(length, scratch);
        }
        return null;
    }

    /** The next string, for the caller to keep. */
    Bytes string() throws IOException {
        return string(new Buffer(0));
    }

    Bytes raw(int length) throws IOException {
        Buffer bytes = new Buffer(0);
        append(length, bytes);
        return bytes.view();
    }

    void skipStrings(long count) throws IOException {
        strings += count;
        for (long i = 0; i < count; i++) {
            int first = unsignedByte();
            switch (first) {
                case Format.STRING_INT_8, Format.STRING_INT_16, Format.STRING_INT_32 ->
                    skip(1 << (first - Format.STRING_INT_8));
                case Format.STRING_LZF -> {
                    int length = stringLength(number());
                    savedByCompression += stringLength(number()) - length;
                    skip(length);
                }
                default -> skip(stringLength(number(first)));
            }
        }
    }

    void skipNumbers(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            number();
        }
    }

    void skip(int length) throws IOException {
        int rest = length;
        while (rest > 0) {
            rest -= advance(rest);
        }
    }

    private void append(int length, Buffer target) throws IOException {
        int rest = length;
        while (rest > 0) {
            int taken = advance(rest);
            target.put(window, position - taken, taken);
            rest -= taken;
        }
    }

    private int advance(int wanted) throws IOException {
        if (position == limit) {
            refill();
        }
        int taken = Math.min(wanted, limit - position);
        position += taken;
        return taken;
    }

    private int stringLength(long length) throws RdbFormatException {
        require(length >= 0 && length <= maxStringBytes, "a string is too long");
        return (int) length;
    }

    private void decompress(int packedLength, int length, Buffer target) throws IOException {
        compressed.checkGrowthWith(beforeGrowth);
        compressed.clear(KEPT_SCRATCH_BYTES);
        append(packedLength, compressed);
        target.extend(length);
        try {
            new VanillaChunkDecoder().decodeChunk(compressed.array(), 0, packedLength, target.array(), 0, length);
        } catch (LZFException | IndexOutOfBoundsException damaged) {
            throw fault("a compressed string is damaged");
        }
    }
}
