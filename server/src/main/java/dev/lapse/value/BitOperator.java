package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;
import java.util.List;

/** Combines strings bit by bit. Each has a plain loop of its own, which the compiler turns into vector instructions. */
public enum BitOperator {
    AND {
        @Override
        void fold(byte[] result, byte[] source, int offset, int length) {
            for (int i = 0; i < length; i++) {
                result[i] &= source[offset + i];
            }
            Arrays.fill(result, length, result.length, (byte) 0);
        }
    },
    OR {
        @Override
        void fold(byte[] result, byte[] source, int offset, int length) {
            for (int i = 0; i < length; i++) {
                result[i] |= source[offset + i];
            }
        }
    },
    XOR {
        @Override
        void fold(byte[] result, byte[] source, int offset, int length) {
            for (int i = 0; i < length; i++) {
                result[i] ^= source[offset + i];
            }
        }
    },
    /** Takes one source. */
    NOT {
        @Override
        void fold(byte[] result, byte[] source, int offset, int length) {
            XOR.fold(result, source, offset, length);
        }
    };

    private static final int WINDOW_BYTES = 32 * 1024;

    /** Fills an empty result. It gets as long as the longest source, and shorter ones count as padded with zeros. */
    public void apply(List<StringValue> sources, StringValue result) {
        int length = sources.stream().mapToInt(StringValue::length).max().orElse(0);
        for (int from = 0; from < length; from += WINDOW_BYTES) {
            byte[] window = new byte[Math.min(WINDOW_BYTES, length - from)];
            if (this == AND || this == NOT) {
                Arrays.fill(window, (byte) -1);
            }
            for (StringValue source : sources) {
                Bytes part =
                        source.read(Math.min(from, source.length()), Math.min(from + window.length, source.length()));
                fold(window, part.array(), part.offset(), part.length());
            }
            result.write(from, Bytes.wrap(window));
        }
    }

    abstract void fold(byte[] result, byte[] source, int offset, int length);
}
