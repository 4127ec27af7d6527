package dev.lapse.lua;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Reads and writes numbers as C does. Java's own formats round twice, and keep zeros that C drops. */
public final class NumberText {
    /** A longer word is no number. Reading one takes several copies of it. */
    public static final int MAX_NUMERAL_BYTES = 64 * 1024;

    private static final int USUAL_DIGITS = 14;
    private static final double LEAST_WITH_EXPONENT = 1e14;

    private NumberText() {}

    /** The number that the text spells, between any spaces and up to a zero byte. */
    public static @Nullable Double parse(Bytes text) {
        long whole = Numbers.parseLong(text);
        if (whole != Numbers.INVALID) {
            return (double) whole;
        }
        Bytes word = trim(text);
        if (word.isEmpty() || word.length() > MAX_NUMERAL_BYTES || "0123456789+-.iInN".indexOf(word.at(0)) < 0) {
            return null;
        }
        double value = Numbers.parseDoubleLeniently(word);
        return !Double.isNaN(value) || word.is("NAN") || word.is("-NAN") || word.is("+NAN") ? (Double) value : null;
    }

    /** As C's {@code strtoul}: a minus wraps around, and too many digits give the highest number. */
    public static @Nullable Double parseUnsigned(Bytes text, int base) {
        Bytes word = trim(text);
        boolean negative = word.length() > 1 && word.at(0) == '-';
        int first = negative || (word.length() > 1 && word.at(0) == '+') ? 1 : 0;
        first += base == 16
                        && word.length() > first + 2
                        && word.slice(first, first + 2).is("0X")
                ? 2
                : 0;
        long value = 0;
        boolean overflows = false;
        for (int i = first; i < word.length(); i++) {
            int digit = Character.digit(word.at(i), base);
            if (digit < 0) {
                return null;
            }
            overflows |= Long.compareUnsigned(value, Long.divideUnsigned(-1L - digit, base)) > 0;
            value = value * base + digit;
        }
        return word.isEmpty() ? null : (Double) fromUnsigned(overflows ? -1 : negative ? -value : value);
    }

    public static double fromUnsigned(long bits) {
        return bits >= 0 ? (double) bits : 2 * (double) (bits >>> 1 | (bits & 1));
    }

    /** A negative number wraps around. */
    public static long toUnsigned(double value) {
        return value < 0x1p63 ? (long) value : (long) (value - 0x1p63) | Long.MIN_VALUE;
    }

    private static Bytes trim(Bytes text) {
        int from = 0;
        int to = text.find('\0', 0);
        while (from < to && isSpace(text.at(from))) {
            from++;
        }
        while (to > from && isSpace(text.at(to - 1))) {
            to--;
        }
        return text.slice(from, to);
    }

    public static boolean isSpace(int letter) {
        return letter == ' ' || (letter >= '\t' && letter <= '\r');
    }

    /** As {@code tostring} writes it. */
    public static String of(double value) {
        return general(value, USUAL_DIGITS, false);
    }

    /** {@code %g}, or with trailing zeros {@code %#g}. */
    public static String general(double value, int digits, boolean trailingZeros) {
        if (!Double.isFinite(value)) {
            return notFinite(value);
        }
        if (digits >= USUAL_DIGITS
                && !trailingZeros
                && value == Math.rint(value)
                && Math.abs(value) < LEAST_WITH_EXPONENT) {
            return value == 0 ? sign(value) + "0" : Long.toString((long) value);
        }
        BigDecimal rounded = round(value, digits);
        int exponent = exponentOf(rounded);
        boolean plain = exponent >= -4 && exponent < digits;
        BigDecimal shown = plain ? rounded : rounded.scaleByPowerOfTen(-exponent);
        shown = trailingZeros ? shown.setScale(digits - 1 - (plain ? exponent : 0)) : shown.stripTrailingZeros();
        return sign(value) + shown.toPlainString() + (plain ? "" : exponentText(exponent));
    }

    /** {@code %e}. */
    public static String scientific(double value, int decimals) {
        if (!Double.isFinite(value)) {
            return notFinite(value);
        }
        BigDecimal rounded = round(value, decimals + 1);
        int exponent = exponentOf(rounded);
        return sign(value)
                + rounded.scaleByPowerOfTen(-exponent).setScale(decimals).toPlainString()
                + exponentText(exponent);
    }

    /** {@code %f}. */
    public static String fixed(double value, int decimals) {
        if (!Double.isFinite(value)) {
            return notFinite(value);
        }
        return sign(value)
                + new BigDecimal(Math.abs(value))
                        .setScale(decimals, RoundingMode.HALF_EVEN)
                        .toPlainString();
    }

    private static BigDecimal round(double value, int digits) {
        return new BigDecimal(Math.abs(value)).round(new MathContext(digits, RoundingMode.HALF_EVEN));
    }

    private static int exponentOf(BigDecimal number) {
        return number.precision() - number.scale() - 1;
    }

    private static String exponentText(int exponent) {
        return (exponent < 0 ? "e-" : "e+") + (Math.abs(exponent) < 10 ? "0" : "") + Math.abs(exponent);
    }

    private static String sign(double value) {
        return Double.doubleToRawLongBits(value) < 0 ? "-" : "";
    }

    private static String notFinite(double value) {
        return sign(value) + (Double.isNaN(value) ? "nan" : "inf");
    }
}
