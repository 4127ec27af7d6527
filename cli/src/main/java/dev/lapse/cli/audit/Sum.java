package dev.lapse.cli.audit;

import org.jspecify.annotations.Nullable;

/** Keys and their memory, with how far off each may be. A sampled key stands for a fractional number of keys. */
final class Sum {
    /** Margins are three standard errors wide, because a monitor repeats the audit all day. */
    static final int STANDARD_ERRORS = 3;

    private double keys;
    private double keyVariance;
    private double bytes;
    private double squaredBytes;
    private double byteVariance;
    private double byteLeeway;
    private double doubtfulKeys;
    private double doubtfulBytes;

    void add(Size size) {
        keys++;
        bytes += size.middle();
        squaredBytes += size.middle() * size.middle();
        byteLeeway += size.mostBytes() - size.middle();
    }

    /** A key that may belong here or elsewhere. */
    void doubt(Size size) {
        doubtfulKeys++;
        doubtfulBytes += size.mostBytes();
    }

    /** Adds a sample in which each key stands for this many. */
    void add(Sum sample, double weight) {
        double spread = weight * Math.max(0, weight - 1);
        keys += sample.keys * weight;
        keyVariance += sample.keyVariance + sample.keys * spread;
        bytes += sample.bytes * weight;
        byteVariance += sample.byteVariance + sample.squaredBytes * spread;
        byteLeeway += sample.byteLeeway * weight;
        doubtfulKeys += sample.doubtfulKeys;
        doubtfulBytes += sample.doubtfulBytes;
    }

    double count() {
        return keys;
    }

    Figure keys() {
        double margin = STANDARD_ERRORS * Math.sqrt(keyVariance) + doubtfulKeys;
        return margin == 0 ? Figure.exact(Math.round(keys)) : Figure.estimate(keys, margin);
    }

    /** Null if the server does not tell sizes. */
    @Nullable
    Figure bytes() {
        double margin = STANDARD_ERRORS * Math.sqrt(byteVariance) + byteLeeway + doubtfulBytes;
        if (bytes == 0 && margin == 0) {
            return keys == 0 ? Figure.exact(0) : null;
        }
        return Figure.estimate(bytes, margin);
    }
}
