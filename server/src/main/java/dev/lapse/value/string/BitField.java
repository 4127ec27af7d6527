package dev.lapse.value.string;

import org.jspecify.annotations.Nullable;

/** An integer at any bit of a string, highest bit first: up to 64 bits wide if signed, and 63 if not. */
public record BitField(boolean signed, int width, long offset) {
    /** What becomes of a number that does not fit. */
    public enum Overflow {
        WRAP,
        SAT,
        FAIL
    }

    public long lastBit() {
        return offset + width - 1;
    }

    public long read(StringValue string) {
        long bits = 0;
        for (long at = offset; at <= lastBit(); at++) {
            bits = bits << 1 | (Bits.get(string, at) ? 1 : 0);
        }
        return wrap(bits);
    }

    /** The string must be long enough. */
    public void write(StringValue string, long value) {
        for (int bit = 0; bit < width; bit++) {
            Bits.set(string, lastBit() - bit, (value >> bit & 1) != 0);
        }
    }

    /** What to store for the value, or null if it fails. An unsigned field takes a negative value as a huge one. */
    public @Nullable Long fit(long value, Overflow overflow) {
        return wrap(value) == value ? Long.valueOf(value) : overflowed(value, !signed || value > 0, overflow);
    }

    /** What to store for the field's value plus an increment, or null if it fails. */
    public @Nullable Long add(long value, long increment, Overflow overflow) {
        long sum = value + increment;
        boolean fits = wrap(sum) == sum && (sum < value) == (increment < 0);
        return fits ? Long.valueOf(sum) : overflowed(sum, increment > 0, overflow);
    }

    private @Nullable Long overflowed(long lowBits, boolean upwards, Overflow overflow) {
        long max = (1L << (signed ? width - 1 : width)) - 1;
        long min = signed ? -max - 1 : 0;
        if (overflow == Overflow.FAIL) {
            return null;
        }
        return overflow == Overflow.WRAP ? wrap(lowBits) : upwards ? max : min;
    }

    private long wrap(long bits) {
        int unused = Long.SIZE - width;
        return signed ? bits << unused >> unused : bits << unused >>> unused;
    }
}
