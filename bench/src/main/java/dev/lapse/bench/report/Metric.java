package dev.lapse.bench.report;

import org.jspecify.annotations.Nullable;

/**
 * One line of the results.
 *
 * @param peer what stands in for the run's peer on this line
 */
public record Metric(
        String title, Unit unit, Target target, @Nullable String peer) {
    public Metric(String title, Unit unit, Target target) {
        this(title, unit, target, null);
    }

    String titleWithPeer() {
        return peer == null ? title : title + ", beside " + peer;
    }

    /** What one round measured. It is infinite for a wait that did not end. */
    public record Reading(Metric metric, double value) {}

    public Reading is(double value) {
        return new Reading(this, value);
    }
}
