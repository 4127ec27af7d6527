package dev.lapse.bench.report;

import java.util.List;

/** Repeated measurements of one thing. Every statistic of an empty sample is NaN. */
public final class Sample {
    private final List<Double> sorted;

    public Sample(List<Double> values) {
        sorted = values.stream().sorted().toList();
    }

    public double median() {
        return (ranked((sorted.size() + 1) / 2) + ranked(sorted.size() / 2 + 1)) / 2;
    }

    /** The least value that {@code percent} of the values do not exceed. */
    public double percentile(int percent) {
        return ranked(Math.max(1, (sorted.size() * percent + 99) / 100));
    }

    double min() {
        return ranked(1);
    }

    public double max() {
        return ranked(sorted.size());
    }

    private double ranked(int rank) {
        return sorted.isEmpty() ? Double.NaN : sorted.get(rank - 1);
    }
}
