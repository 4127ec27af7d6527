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

    /** The result is as long as the longest source, and shorter ones count as padded with zeros. */
    public byte[] apply(List<Bytes> sources) {
        byte[] result = new byte[sources.stream().mapToInt(Bytes::length).max().orElse(0)];
        if (this == AND || this == NOT) {
            Arrays.fill(result, (byte) -1);
        }
        sources.forEach(source -> fold(result, source.array(), source.offset(), source.length()));
        return result;
    }

    abstract void fold(byte[] result, byte[] source, int offset, int length);
}
