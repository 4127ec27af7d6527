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
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** One scrape's worth of metrics, gathered into the Prometheus client's model and written by its text writer. */
final class Exposition {
    private static final long[] BUCKETS_MILLIS = {1, 5, 10, 50, 100, 500, 1000, 5000, 30_000, 300_000};

    static final class Gauge {
        private final Map<Labels, Double> values = new TreeMap<>();

        /** Two replicas can go by one address while one reconnects. The higher figure stands for both. */
        void set(double value, String... labels) {
            values.merge(Labels.of(labels), value, Math::max);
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
    void counter(String name, String help, long value) {
        snapshots.metricSnapshot(CounterSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(
                        CounterDataPointSnapshot.builder().value((double) value).build())
                .build());
    }

    void histogramInSeconds(String name, String help, Histogram millis) {
        ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
        long counted = 0;
        for (long bound : BUCKETS_MILLIS) {
            long upToBound = millis.getCountBetweenValues(0, bound);
            buckets.bucket((double) bound / 1000, upToBound - counted);
            counted = upToBound;
        }
        buckets.bucket(Double.POSITIVE_INFINITY, millis.getTotalCount() - counted);
        // Rounded, since a sum that seemed to fall by a hair would read as a restart.
        double sumMillis = Math.rint(millis.getMean() * (double) millis.getTotalCount());
        snapshots.metricSnapshot(HistogramSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(HistogramDataPointSnapshot.builder()
                        .classicHistogramBuckets(buckets.build())
                        .sum(sumMillis / 1000)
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
