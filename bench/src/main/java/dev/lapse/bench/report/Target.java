package dev.lapse.bench.report;

/** The worst that a figure may be: on its own, or as a multiple of the peer's. */
public record Target(Kind kind, double bound) {
    public static final Target NONE = new Target(Kind.NONE, Double.NaN);

    /** What the bound applies to. */
    public enum Kind {
        NONE,
        RATIO,
        LIMIT
    }

    public static Target ratio(double bound) {
        return new Target(Kind.RATIO, bound);
    }

    public static Target limit(double bound) {
        return new Target(Kind.LIMIT, bound);
    }
}
