package dev.lapse.cli.lab;

import java.util.ArrayList;
import java.util.List;

/** Key counts sampled over time. */
final class Timeline {
    /** One count for each series. */
    record Sample(long millis, List<Long> counts) {}

    private final String origin;
    private final List<String> series;
    private final List<Sample> samples = new ArrayList<>();

    /** The origin names the moment that time is measured from, such as "the deadline". */
    Timeline(String origin, List<String> series) {
        this.origin = origin;
        this.series = series;
    }

    void add(long millis, Long... counts) {
        samples.add(new Sample(millis, List.of(counts)));
    }

    String origin() {
        return origin;
    }

    List<String> series() {
        return series;
    }

    List<Sample> samples() {
        return samples;
    }
}
