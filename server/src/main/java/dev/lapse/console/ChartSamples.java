package dev.lapse.console;

import dev.lapse.console.Figures.Keys;
import dev.lapse.engine.Engine;
import dev.lapse.quorum.Quorum;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The last quarter of an hour, a sample a second, so that a page that has just been opened shows what led up to now. */
final class ChartSamples {
    private static final long PERIOD_MILLIS = 1000;
    private static final long KEPT_MILLIS = TimeUnit.MINUTES.toMillis(15);

    /** With very many databases and prefixes the history gets shorter, not larger. */
    private static final int MAX_TALLIES = 100_000;

    /** The rate and the lags are of the keys that were removed since the sample before. */
    record Sample(
            long uptimeMillis, List<Keys> databases, double expiredPerSecond, long medianLagMillis, long p99LagMillis) {
        static Sample gapAt(long uptimeMillis) {
            return new Sample(uptimeMillis, List.of(), 0, 0, 0);
        }

        /** The node was loading, stale or cut off from its quorum, so its counts were not those of the jobs. */
        boolean isGap() {
            return databases.isEmpty();
        }

        private int tallies() {
            return databases.stream()
                    .mapToInt(keys -> 1 + keys.byPrefix().size())
                    .sum();
        }
    }

    private final Engine engine;
    private final Observer observer;
    private final @Nullable Quorum quorum;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private int tallies;
    private long sampledAtMillis;
    private Histogram lagsBefore;

    ChartSamples(Engine engine, Observer observer, @Nullable Quorum quorum) {
        this.engine = engine;
        this.observer = observer;
        this.quorum = quorum;
        lagsBefore = lagsSoFar();
        engine.stats().onReset(() -> lagsBefore = lagsSoFar());
        engine.timers().every(PERIOD_MILLIS, this::sample);
    }

    List<Sample> after(long uptimeMillis) {
        return samples.stream()
                .filter(sample -> sample.uptimeMillis() > uptimeMillis)
                .toList();
    }

    private void sample() {
        long nowMillis = observer.uptimeMillis();
        Histogram lags = lagsSoFar();
        lags.subtract(lagsBefore);
        Sample sample = new Sample(
                nowMillis,
                observer.isCurrent() ? observer.databases() : List.of(),
                1000.0 * (double) lags.getTotalCount() / (double) Math.max(1, nowMillis - sampledAtMillis),
                lags.getValueAtPercentile(50),
                lags.getValueAtPercentile(99));
        lagsBefore = lagsSoFar();
        sampledAtMillis = nowMillis;
        if (quorum == null) {
            keep(sample);
        } else {
            quorum.whenConfirmed(confirmed -> keep(confirmed ? sample : Sample.gapAt(nowMillis)));
        }
    }

    private void keep(Sample sample) {
        samples.add(sample);
        tallies += sample.tallies();
        while (samples.size() > 1
                && (tallies > MAX_TALLIES || samples.element().uptimeMillis() < sample.uptimeMillis() - KEPT_MILLIS)) {
            tallies -= samples.remove().tallies();
        }
    }

    private Histogram lagsSoFar() {
        return engine.keyspace().stats().expiryLagMillis.copy();
    }
}
