package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.resp.ErrorReply;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * The arithmetic of {@code INCRBYFLOAT} and {@code HINCRBYFLOAT}. Redis adds C long doubles and prints 17 decimal
 * places. Decimals of 34 digits, the precision of a long double on Arm, give the same text for everyday numbers.
 */
public final class FloatSum {
    private static final int MAX_TEXT_BYTES = 5 * 1024;
    private static final int DECIMAL_PLACES = 17;

    private FloatSum() {}

    /** Whether the text is a number, which may be infinite. */
    public static boolean isNumber(Bytes text) {
        return text.length() < MAX_TEXT_BYTES && !Double.isNaN(Numbers.parseDouble(text));
    }

    /** Both have to be {@linkplain #isNumber numbers}. */
    public static Bytes add(Bytes one, Bytes other) {
        if (!Double.isFinite(Numbers.parseDouble(one) + Numbers.parseDouble(other))) {
            throw new ErrorReply("ERR increment would produce NaN or Infinity");
        }
        return format(decimal(one).add(decimal(other), MathContext.DECIMAL128));
    }

    public static Bytes format(BigDecimal number) {
        return Bytes.of(number.setScale(DECIMAL_PLACES, RoundingMode.HALF_EVEN)
                .stripTrailingZeros()
                .toPlainString());
    }

    /** It has to be finite. */
    public static BigDecimal decimal(Bytes number) {
        String text = number.toString();
        double nearest = Numbers.parseDouble(number);
        // A zero may have any exponent, and BigDecimal reads no hexadecimal.
        boolean plain = nearest != 0 && !text.contains("x") && !text.contains("X");
        return plain ? new BigDecimal(text) : new BigDecimal(nearest);
    }
}
