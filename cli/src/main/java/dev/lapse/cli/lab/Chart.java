package dev.lapse.cli.lab;

import dev.lapse.cli.text.Text;
import java.math.BigDecimal;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Draws timelines as SVG line charts on the same axes, so that they can be compared by eye. */
final class Chart {
    private static final int LEFT = 48;
    private static final int RIGHT = 288;
    private static final int TOP = 10;
    private static final int BOTTOM = 158;

    private final long firstMillis;
    private final long lastMillis;
    private final long countStep;
    private final long highestCount;

    Chart(List<Timeline> timelines) {
        List<Timeline.Sample> samples = timelines.stream()
                .flatMap(timeline -> timeline.samples().stream())
                .toList();
        LongSummaryStatistics times =
                samples.stream().mapToLong(Timeline.Sample::millis).summaryStatistics();
        long peak = samples.stream().flatMap(sample -> sample.counts().stream()).reduce(1L, Math::max);
        firstMillis = times.getMin();
        lastMillis = Math.max(times.getMax(), firstMillis + 1);
        countStep = roundStep(peak);
        highestCount = (peak + countStep - 1) / countStep * countStep;
    }

    /** The smallest of 1, 2, 5, 10, 20... that covers the range in five steps. */
    private static long roundStep(long range) {
        for (long power = 1; ; power *= 10) {
            for (int digit : new int[] {1, 2, 5}) {
                if (5L * digit * power >= range) {
                    return digit * power;
                }
            }
        }
    }

    String draw(Timeline timeline) {
        StringBuilder svg =
                new StringBuilder("<svg viewBox=\"0 0 300 180\" role=\"img\" aria-label=\"Keys over time\">");
        for (long count = 0; count <= highestCount; count += countStep) {
            svg.append(Text.format("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y(count), RIGHT));
            svg.append(label(LEFT - 6, y(count) + 3.5, "end", Text.count(count)));
        }
        long step = roundStep(lastMillis - firstMillis);
        for (long millis = -Math.floorDiv(-firstMillis, step) * step; millis <= lastMillis; millis += step) {
            String seconds = BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString();
            svg.append(label(x(millis), BOTTOM + 16, "middle", seconds));
        }
        for (int series = 0; series < timeline.series().size(); series++) {
            svg.append("<polyline class=\"series").append(series).append("\" points=\"");
            for (Timeline.Sample sample : timeline.samples()) {
                svg.append(Text.format(
                        "%.1f,%.1f ", x(sample.millis()), y(sample.counts().get(series))));
            }
            svg.append("\"/>");
        }
        return svg.append("</svg>").toString();
    }

    private static String label(double x, double y, String anchor, String text) {
        return Text.format("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor, text);
    }

    private double x(long millis) {
        return LEFT + (RIGHT - LEFT) * (double) (millis - firstMillis) / (lastMillis - firstMillis);
    }

    private double y(long count) {
        return BOTTOM - (BOTTOM - TOP) * (double) count / highestCount;
    }
}
