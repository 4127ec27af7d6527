package dev.lapse.bench.report;

import java.util.Locale;

/**
 * A bar for each result: how many times better than the peer it is, so that rates and waits both grow to the right. The
 * scale is logarithmic, which makes half as good as long as twice as good. The chart paints its own background, since a
 * page's theme need not be the one that the reader's system asks for.
 */
final class Chart {
    private static final int WIDTH = 1000;
    private static final int TOP = 84;
    private static final int LINE = 20;
    private static final int PARITY_X = 590;
    private static final int DOUBLING = 60;
    private static final int LEAST_DOUBLINGS = -3;
    private static final int MOST_DOUBLINGS = 4;
    private static final String STYLE = """
            <style>
            text { font: 12px system-ui, sans-serif; fill: #1f2328 }
            .title { font-size: 15px; font-weight: 600 } .end { text-anchor: end } .middle { text-anchor: middle }
            .paper { fill: #fff } .grid { fill: #d0d7de } .mark { fill: #1f2328 }
            .yes { fill: #2f81f7 } .no { fill: #e8710a } .unjudged { fill: #8c959f }
            @media (prefers-color-scheme: dark) { text, .mark { fill: #e6edf3 } .paper { fill: #0d1117 } .grid { fill: #30363d } }
            </style>
            """;

    private final Report report;
    private final StringBuilder svg = new StringBuilder();

    Chart(Report report) {
        this.report = report;
    }

    String draw() {
        int bottom = TOP + report.results().size() * LINE;
        int height = bottom + (report.notes().size() + 1) * LINE;
        svg.append("<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 " + WIDTH + " " + height + "\">\n" + STYLE);
        rectangle("paper", 0, 0, WIDTH, height);
        text(
                "title",
                16,
                26,
                report.serverName() + " beside " + report.peerNames().get(0) + ": times better, by medians");
        text(
                "",
                16,
                46,
                "Blue meets its target, orange misses it, and grey has none. A tick marks a target for the ratio.");
        for (int doublings = LEAST_DOUBLINGS; doublings <= MOST_DOUBLINGS; doublings++) {
            double times = Math.pow(2, doublings);
            rectangle(doublings == 0 ? "mark" : "grid", x(times), TOP - 4, 1, bottom - TOP + 4);
            text("middle", x(times), TOP - 10, Figures.brief(times) + "x");
        }
        for (int line = 0; line < report.results().size(); line++) {
            bar(report.results().get(line), TOP + line * LINE);
        }
        for (int line = 0; line < report.notes().size(); line++) {
            text("", 16, bottom + (line + 1) * LINE + 4, report.notes().get(line));
        }
        return svg.append("</svg>\n").toString();
    }

    private void bar(Result result, int y) {
        Metric metric = result.metric();
        text("end", x(0) - 10, y + 13, metric.titleWithPeer());
        double times =
                timesBetter(metric, result.server().median() / result.peer().median());
        if (times >= 0) {
            String colour = result.verdict().name().toLowerCase(Locale.ROOT);
            rectangle(colour, Math.min(x(times), PARITY_X), y + 3, Math.max(2, Math.abs(x(times) - PARITY_X)), 12);
        }
        if (metric.target().kind() == Target.Kind.RATIO) {
            rectangle("mark", x(timesBetter(metric, metric.target().bound())) - 1, y + 1, 2, 16);
        }
        String missed = result.verdict() == Result.Verdict.NO ? " (missed)" : "";
        String figure = times > 0 && Double.isFinite(times)
                ? Figures.brief(times) + "x"
                : Figures.brief(result.server().median()) + " " + metric.unit().symbol;
        text("", x(Double.POSITIVE_INFINITY) + 14, y + 13, figure + missed);
    }

    private static double timesBetter(Metric metric, double ratio) {
        return metric.unit().moreIsBetter() ? ratio : 1 / ratio;
    }

    private static int x(double times) {
        double doublings = Math.max(LEAST_DOUBLINGS, Math.min(MOST_DOUBLINGS, Math.log(times) / Math.log(2)));
        return PARITY_X + (int) Math.round(doublings * DOUBLING);
    }

    private void rectangle(String style, int x, int y, int width, int height) {
        svg.append(String.format(
                Locale.ROOT,
                "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
                style,
                x,
                y,
                width,
                height));
    }

    private void text(String style, int x, int y, String words) {
        String escaped = words.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replaceAll("\\p{Cntrl}", " ");
        svg.append(
                String.format(Locale.ROOT, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>\n", style, x, y, escaped));
    }
}
