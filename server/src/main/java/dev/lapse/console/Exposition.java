package dev.lapse.console;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** One scrape's worth of metrics, gathered into the Prometheus client's model and written by its text writer. */
final class Exposition {
    /** The upper bounds of a histogram's buckets, in the unit that it was recorded in. */
    record Buckets(TimeUnit unit, List<Integer> bounds) {}

    static final class Gauge {
        private final Map<Labels, Double> values = new TreeMap<>();

        /** Two replicas can go by one address while one reconnects. The higher figure stands for both. */
        void set(double value, String... labels) {
            values.merge(Labels.of(labels), value, Math::max);
        }

        void set(long value, String... labels) {
            set((double) value, labels);
        }

        void set(boolean value, String... labels) {
            set(value ? 1 : 0, labels);
        }
    }

    private final MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
    private final Map<GaugeSnapshot.Builder, Gauge> gauges = new LinkedHashMap<>();

    Gauge gauge(String name, String help) {
        Gauge gauge = new Gauge();
        gauges.put(GaugeSnapshot.builder().name(name).help(help), gauge);
        return gauge;
    }

    /** The writer adds {@code _total} to the name. */
    void counter(String name, String help, long value, String... labels) {
        snapshots.metricSnapshot(CounterSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(CounterDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .value((double) value)
                        .build())
                .build());
    }

    void histogramInSeconds(String name, String help, Histogram times, Buckets layout, String... labels) {
        double perSecond = (double) layout.unit().convert(1, TimeUnit.SECONDS);
        ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
        long counted = 0;
        for (long bound : layout.bounds()) {
            long upToBound = times.getCountBetweenValues(0, bound);
            buckets.bucket((double) bound / perSecond, upToBound - counted);
            counted = upToBound;
        }
        buckets.bucket(Double.POSITIVE_INFINITY, times.getTotalCount() - counted);
        // Rounded, since a sum that seemed to fall by a hair would read as a restart.
        double sum = Math.rint(times.getMean() * (double) times.getTotalCount());
        snapshots.metricSnapshot(HistogramSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(HistogramDataPointSnapshot.builder()
                        .labels(Labels.of(labels))
                        .classicHistogramBuckets(buckets.build())
                        .sum(sum / perSecond)
                        .build())
                .build());
    }

    void writeTo(OutputStream out) throws IOException {
        gauges.forEach((builder, gauge) -> {
            gauge.values.forEach((labels, value) -> builder.dataPoint(
                    GaugeDataPointSnapshot.builder().labels(labels).value(value).build()));
            snapshots.metricSnapshot(builder.build());
        });
        PrometheusTextFormatWriter.create().write(out, snapshots.build());
    }
}
