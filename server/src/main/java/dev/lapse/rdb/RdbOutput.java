package dev.lapse.rdb;

import com.ning.compress.BufferRecycler;
import com.ning.compress.lzf.impl.VanillaChunkEncoder;
import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.value.stream.StreamId;
import org.jspecify.annotations.Nullable;

/** Appends the format's numbers and strings to a buffer. */
final class RdbOutput {
    /** Shorter strings seldom shrink by enough to pay for the attempt. */
    private static final int MIN_COMPRESSED_BYTES = 128;

    /** Compression runs on the thread that serves clients, so a longer string would hold them up. */
    static final int MAX_COMPRESSED_BYTES = 1 << 20;

    private final Buffer buffer;
    private final boolean compressing;

    private @Nullable Compressor compressor;

    RdbOutput(Buffer buffer) {
        this(buffer, false);
    }

    RdbOutput(Buffer buffer, boolean compressing) {
        this.buffer = buffer;
        this.compressing = compressing;
    }

    void unsignedByte(int value) {
        buffer.put(value);
    }

    void raw(Bytes bytes) {
        buffer.put(bytes);
    }

    void littleEndian(long value, int bytes) {
        int start = buffer.extend(bytes);
        byte[] array = buffer.array();
        for (int i = 0; i < bytes; i++) {
            array[start + i] = (byte) (value >>> (8 * i));
        }
    }

    void bigEndian(long value, int bytes) {
        littleEndian(Long.reverseBytes(value << (64 - 8 * bytes)), bytes);
    }

    /** An unsigned number in the encoding of lengths. */
    void number(long value) {
        if (value >>> 6 == 0) {
            buffer.put((int) value);
        } else if (value >>> 14 == 0) {
            bigEndian(Format.LENGTH_14_BITS << 8 | value, 2);
        } else if (value >>> 32 == 0) {
            buffer.put(Format.LENGTH_32_BITS);
            bigEndian(value, 4);
        } else {
            buffer.put(Format.LENGTH_64_BITS);
            bigEndian(value, 8);
        }
    }

    void id(StreamId id) {
        number(id.ms());
        number(id.sequence());
    }

    void string(Bytes text) {
        int length = text.length();
        if (!compressing || length < MIN_COMPRESSED_BYTES || length > MAX_COMPRESSED_BYTES || !putCompressed(text)) {
            number(length);
            buffer.put(text);
        }
    }

    private boolean putCompressed(Bytes text) {
        if (compressor == null) {
            compressor = new Compressor();
        }
        Bytes packed = compressor.compress(text);
        if (packed.length() > text.length() - 8) {
            return false;
        }
        buffer.put(Format.STRING_LZF);
        number(packed.length());
        number(text.length());
        buffer.put(packed);
        return true;
    }

    /** Reaches the library's bare LZF, without the chunk headers that its public methods add. */
    private static final class Compressor extends VanillaChunkEncoder {
        private static final int TABLE_SIZE_HINT = 4096;

        private final Buffer packed = new Buffer();

        Compressor() {
            super(TABLE_SIZE_HINT, new BufferRecycler(), true);
        }

        Bytes compress(Bytes text) {
            packed.truncate(0);
            packed.extend(text.length() + text.length() / 16 + 16);
            packed.truncate(tryCompress(text.array(), text.offset(), text.offset() + text.length(), packed.array(), 0));
            return packed.view();
        }
    }
}
