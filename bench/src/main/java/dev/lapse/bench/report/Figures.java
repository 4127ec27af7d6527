package dev.lapse.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** Numbers as people read them. */
final class Figures {
    private static final MathContext THREE_DIGITS = new MathContext(3);

    private Figures() {}

    /** Three significant digits, with k for thousands and M for millions. */
    static String brief(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "n/a" : "∞";
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(THREE_DIGITS);
        double size = Math.abs(rounded.doubleValue());
        int steps = size >= 1e6 ? 2 : size >= 1e4 ? 1 : 0;
        return rounded.movePointLeft(3 * steps).stripTrailingZeros().toPlainString()
                + List.of("", "k", "M").get(steps);
    }
}
