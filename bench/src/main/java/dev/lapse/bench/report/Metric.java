package dev.lapse.bench.report;

/** One line of the results. */
public record Metric(String title, Unit unit, Target target) {
    /** What one round measured. It is infinite for a wait that did not end. */
    public record Reading(Metric metric, double value) {}

    public Reading is(double value) {
        return new Reading(this, value);
    }
}
