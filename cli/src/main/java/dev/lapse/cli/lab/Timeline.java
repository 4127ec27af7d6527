package dev.lapse.cli.lab;

import java.util.List;

/**
 * Key counts sampled over time.
 *
 * @param origin names the moment that time is measured from, such as "the deadline"
 */
record Timeline(String origin, List<String> series, List<Sample> samples) {
    static final Timeline NONE = new Timeline("", List.of(), List.of());
    /** One count for each series. */
    record Sample(long millis, List<Long> counts) {}

    void add(long millis, Long... counts) {
        samples.add(new Sample(millis, List.of(counts)));
    }
}
