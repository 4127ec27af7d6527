package dev.lapse.value.string;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;
import java.util.List;

/** Combines strings bit by bit. Each fold is a plain loop, which the compiler turns into vector instructions. */
public enum BitOperator {
    AND,
    OR,
    XOR,
    /** Takes one source. */
    NOT,
    /** In the first source, and in no other. */
    DIFF,
    /** In another source, and not in the first. */
    DIFF1,
    /** In the first source, and in another. */
    ANDOR,
    /** In exactly one source. */
    ONE;

    private static final int WINDOW_BYTES = 32 * 1024;

    /** Whether it sets the first source against the others. */
    public boolean needsTwoSources() {
        return this == DIFF || this == DIFF1 || this == ANDOR;
    }

    /** Whether Redis 7.0 lacks it. */
    public boolean isNewer() {
        return needsTwoSources() || this == ONE;
    }

    /** Fills an empty result. It gets as long as the longest source, and shorter ones count as padded with zeros. */
    public void apply(List<StringValue> sources, StringValue result) {
        int length = sources.stream().mapToInt(StringValue::length).max().orElse(0);
        for (int from = 0; from < length; from += WINDOW_BYTES) {
            result.write(from, Bytes.wrap(combine(sources, from, Math.min(WINDOW_BYTES, length - from))));
        }
    }

    private byte[] combine(List<StringValue> sources, int from, int length) {
        byte[] first = or(new byte[length], part(sources.get(0), from, length));
        byte[] others = new byte[isNewer() ? length : 0];
        for (StringValue source : sources.subList(1, sources.size())) {
            Bytes part = part(source, from, length);
            switch (this) {
                case AND -> and(first, part);
                case OR -> or(first, part);
                case XOR, NOT -> xor(first, part);
                case DIFF, DIFF1, ANDOR -> or(others, part);
                case ONE -> {
                    // Here the first gathers the bits that were seen, and the others those seen again.
                    or(others, Bytes.wrap(and(first.clone(), part)));
                    or(first, part);
                }
            }
        }
        return switch (this) {
            case AND, OR, XOR -> first;
            case NOT -> not(first);
            case DIFF, ONE -> and(first, Bytes.wrap(not(others)));
            case DIFF1 -> and(others, Bytes.wrap(not(first)));
            case ANDOR -> and(first, Bytes.wrap(others));
        };
    }

    private static Bytes part(StringValue source, int from, int length) {
        return source.read(Math.min(from, source.length()), Math.min(from + length, source.length()));
    }

    private static byte[] and(byte[] result, Bytes part) {
        byte[] source = part.array();
        for (int i = 0, offset = part.offset(), length = part.length(); i < length; i++) {
            result[i] &= source[offset + i];
        }
        Arrays.fill(result, part.length(), result.length, (byte) 0);
        return result;
    }

    private static byte[] or(byte[] result, Bytes part) {
        byte[] source = part.array();
        for (int i = 0, offset = part.offset(), length = part.length(); i < length; i++) {
            result[i] |= source[offset + i];
        }
        return result;
    }

    private static void xor(byte[] result, Bytes part) {
        byte[] source = part.array();
        for (int i = 0, offset = part.offset(), length = part.length(); i < length; i++) {
            result[i] ^= source[offset + i];
        }
    }

    private static byte[] not(byte[] result) {
        for (int i = 0; i < result.length; i++) {
            result[i] = (byte) ~result[i];
        }
        return result;
    }
}
