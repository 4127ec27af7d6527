package dev.lapse.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The results as one page that needs no other file and runs no script. */
final class HtmlReport {
    private static final String TERMS =
            "A ghost is a key that is past its deadline and still stored. The sweeper is the"
                    + " primary's background search for ghosts. DBSIZE is the command that counts keys. All figures are from one"
                    + " run of lapse lab.";

    private final Results results;
    private final StringBuilder body = new StringBuilder();

    private HtmlReport(Results results) {
        this.results = results;
    }

    static void write(Results results, Path file) throws IOException {
        try (InputStream template = Objects.requireNonNull(HtmlReport.class.getResourceAsStream("report.html"))) {
            String page = new String(template.readAllBytes(), UTF_8);
            Files.writeString(file, page.replace("<!-- results -->", new HtmlReport(results).render()));
        }
    }

    private String render() {
        opening();
        for (Results.Section section : results.sections()) {
            body.append("<section>\n");
            element("h2", "", section.experiment().heading());
            element("p", " class=\"note\"", section.experiment().setUp());
            table(section);
            findings(section);
            if (section.hasTimeline()) {
                charts(section);
            }
            body.append("</section>\n");
        }
        return body.toString();
    }

    private void opening() {
        element("h1", "", Results.QUESTION);
        element("p", " class=\"answer\"", results.answer());
        findings(results.sections().get(0));
        body.append("<section>\n");
        element("h2", "", Results.COLUMNS);
        body.append("<dl>");
        for (int column = 0; column < results.columns().size(); column++) {
            element("dt", "", results.columns().get(column));
            element("dd", "", results.explanations().get(column));
        }
        body.append("</dl>\n");
        results.summary().forEach(sentence -> element("p", " class=\"summary\"", sentence));
        element("p", " class=\"note terms\"", TERMS);
        body.append("</section>\n");
    }

    private void table(Results.Section section) {
        body.append("<div class=\"scroll\"><table>\n<tr><td></td>");
        // A name may wrap between its words, but not at the hyphen of redis-7.4.
        results.columns().forEach(column -> element("th", " scope=\"col\"", column.replace("-", "-\u2060")));
        for (String label : section.labels()) {
            body.append("</tr>\n<tr>");
            element("th", " scope=\"row\"", label);
            section.cells(label).forEach(cell -> element("td", "", cell));
        }
        body.append("</tr>\n</table></div>\n");
    }

    private void findings(Results.Section section) {
        body.append("<dl>");
        for (Results.Finding finding : results.findings(section)) {
            element("dt", "", finding.subjects());
            element("dd", "", finding.sentence());
        }
        body.append("</dl>\n");
    }

    private void charts(Results.Section section) {
        List<Timeline> timelines = section.outcomes().stream()
                .map(Outcome::timeline)
                .filter(timeline -> !timeline.samples().isEmpty())
                .toList();
        Chart chart = new Chart(timelines);
        body.append("<p class=\"note legend\">");
        List<String> series = timelines.get(0).series();
        for (int i = 0; i < series.size(); i++) {
            element("span", " class=\"series" + i + "\"", series.get(i));
        }
        element("span", "", "Keys, against seconds since " + timelines.get(0).origin());
        body.append("</p>\n");
        body.append("<div class=\"charts\">\n");
        for (int column = 0; column < results.columns().size(); column++) {
            Timeline timeline = section.outcomes().get(column).timeline();
            if (!timeline.samples().isEmpty()) {
                body.append("<figure>");
                element("figcaption", "", results.columns().get(column));
                body.append(chart.draw(timeline)).append("</figure>\n");
            }
        }
        body.append("</div>\n");
    }

    private void element(String tag, String attributes, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        body.append('<').append(tag).append(attributes).append('>');
        body.append(escaped).append("</").append(tag).append('>');
    }
}
