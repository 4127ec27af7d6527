package dev.lapse.bench.report;

/** What a figure counts, and which way is better. */
public enum Unit {
    PER_CPU_SECOND("/CPU s"),
    PER_SECOND("/s"),
    SECONDS("s"),
    MILLISECONDS("ms"),
    BYTES("bytes"),
    MEGABYTES("MB"),
    PERCENT("%"),
    TIMES("times");

    final String symbol;

    Unit(String symbol) {
        this.symbol = symbol;
    }

    boolean moreIsBetter() {
        return this == PER_CPU_SECOND || this == PER_SECOND;
    }
}
