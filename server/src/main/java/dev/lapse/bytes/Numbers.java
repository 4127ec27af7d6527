package dev.lapse.bytes;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Reads and writes numbers exactly where and as Redis does. */
public final class Numbers {
    /** From {@link #parseLong}, for text that is no integer. It is also a value: {@link #isLong} tells them apart. */
    public static final long INVALID = Long.MIN_VALUE;

    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();
    private static final Bytes SMALLEST_LONG = Bytes.of(Long.MIN_VALUE);
    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d++)?+");
    private static final Pattern HEXADECIMAL =
            Pattern.compile("[+-]?+0[xX](\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)([pP][+-]?+\\d++)?+");
    private static final Pattern INFINITY = Pattern.compile("[+-]?inf(inity)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern ZERO = Pattern.compile("[+-]?(0[xX])?[0.]++([eEpP].*)?");

    private static final int MAX_SHORT_DECIMAL_INDEX = 17;

    private Numbers() {}

    /** Whether the text is a 64-bit integer in its one canonical spelling: no plus sign, space or leading zero. */
    public static boolean isLong(Bytes text) {
        return parseLong(text) != INVALID || text.equals(SMALLEST_LONG);
    }

    /** The integer that the text spells canonically, or {@link #INVALID}. */
    public static long parseLong(Bytes text) {
        return parseLong(text.array(), text.offset(), text.offset() + text.length());
    }

    public static long parseLong(byte[] text, int from, int to) {
        boolean negative = from < to && text[from] == '-';
        int first = negative ? from + 1 : from;
        if (first == to || to - first > 19 || (text[first] == '0' && to - from > 1)) {
            return INVALID;
        }
        long value = 0;
        for (int at = first; at < to; at++) {
            int digit = text[at] - '0';
            if (digit < 0 || digit > 9) {
                return INVALID;
            }
            value = value * 10 + digit;
        }
        // Nineteen digits fit in 64 unsigned bits, so an overflow shows as a negative value.
        if (value < 0) {
            return INVALID;
        }
        return negative ? -value : value;
    }

    /** The number that C's {@code strtod} reads from the whole text, or NaN if there is none or it is out of range. */
    public static double parseDouble(Bytes bytes) {
        long whole = parseLong(bytes);
        if (whole != INVALID) {
            return (double) whole;
        }
        double plain = parseShortDecimal(bytes);
        if (!Double.isNaN(plain)) {
            return plain;
        }
        String text = bytes.toString();
        double value = nearestDouble(text);
        boolean overflow = Double.isInfinite(value) && !INFINITY.matcher(text).matches();
        boolean underflow = value == 0 && !ZERO.matcher(text).matches();
        return overflow || underflow ? Double.NaN : value;
    }

    /** As Redis reads a range's bound: it may be empty, which is zero, start with spaces, or be out of range. */
    public static double parseDoubleLeniently(Bytes bytes) {
        long whole = bytes.isEmpty() ? 0 : parseLong(bytes);
        return whole != INVALID
                ? (double) whole
                : nearestDouble(bytes.toString().stripLeading());
    }

    /**
     * Digits with at most one point, as times in seconds are written, or else NaN. While the digits and the power of ten are
     * both exact as doubles, their quotient is the nearest one.
     */
    private static double parseShortDecimal(Bytes bytes) {
        long digits = 0;
        double scale = 1;
        int point = -1;
        for (int i = 0; i < bytes.length(); i++) {
            int letter = bytes.at(i);
            if (letter == '.' && point < 0 && i > 0) {
                point = i;
            } else if (letter < '0' || letter > '9' || i > MAX_SHORT_DECIMAL_INDEX) {
                return Double.NaN;
            } else {
                digits = digits * 10 + letter - '0';
                scale *= point < 0 ? 1 : 10;
            }
        }
        return bytes.isEmpty() || digits > 1L << 53 ? Double.NaN : digits / scale;
    }

    private static double nearestDouble(String text) {
        if (DECIMAL.matcher(text).matches()) {
            return Double.parseDouble(text);
        }
        if (HEXADECIMAL.matcher(text).matches()) {
            return Double.parseDouble(text.contains("p") || text.contains("P") ? text : text + "p0");
        }
        if (INFINITY.matcher(text).matches()) {
            return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return Double.NaN;
    }

    /** The shortest text that reads back as the same double, laid out as Redis 7.4 lays out a score. */
    public static String formatDouble(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        }
        if (value == 0) {
            return 1 / value < 0 ? "-0" : "0";
        }
        if (Math.abs(value) <= 0x1p62 && value == Math.rint(value)) {
            return Long.toString((long) value);
        }
        return formatShortest(value);
    }

    /** The same for a finite number other than zero, where a whole one with many zeros gets an exponent too. */
    public static String formatShortest(double value) {
        // Java 17's own Double.toString is not always the shortest.
        BigDecimal decimal = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
        int exponent = decimal.precision() - decimal.scale() - 1;
        boolean plain = decimal.scale() <= 0 ? decimal.scale() > -8 : decimal.scale() < 7 || Math.abs(exponent) < 4;
        if (plain) {
            return decimal.toPlainString();
        }
        return decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                + (exponent < 0 ? "e-" : "e+")
                + Math.abs(exponent);
    }

    /** Writes the {@link #digitCount} digits of a number that is not negative. */
    public static void writeDigits(long number, byte[] target, int start, int digits) {
        long rest = number;
        int at = start + digits;
        for (; rest >= 10; rest /= 100) {
            int pair = (int) (rest % 100);
            target[--at] = (byte) ('0' + pair % 10);
            target[--at] = (byte) ('0' + pair / 10);
        }
        if (at > start) {
            target[start] = (byte) ('0' + rest);
        }
    }

    /** The decimal digits in a number that is not negative. */
    public static int digitCount(long number) {
        // A bit is worth 1233/4096 of a digit, which gives the count or one less.
        int atLeast = ((Long.SIZE - Long.numberOfLeadingZeros(number)) * 1233) >>> 12;
        return (number | 1) >= POWERS_OF_TEN[atLeast] ? atLeast + 1 : atLeast;
    }
}
