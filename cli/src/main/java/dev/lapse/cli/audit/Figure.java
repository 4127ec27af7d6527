package dev.lapse.cli.audit;

/**
 * A number, and how far it can be trusted.
 *
 * @param margin how far off an estimate may be
 */
record Figure(long value, boolean exact, long margin) {
    static Figure exact(long value) {
        return new Figure(value, true, 0);
    }

    static Figure estimate(double value, double margin) {
        return new Figure(Math.round(value), false, (long) Math.ceil(margin));
    }

    /** The margins add up, as the errors need not be independent. */
    Figure plus(Figure other) {
        return new Figure(value + other.value, exact && other.exact, margin + other.margin);
    }

    /** The least that the true number is likely to be. */
    long floor() {
        return value - margin;
    }

    /** The remainder of an exact total. */
    Figure outOf(long total) {
        return new Figure(Math.max(0, total - value), exact, margin);
    }
}
