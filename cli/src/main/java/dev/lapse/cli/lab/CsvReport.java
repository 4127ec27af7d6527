package dev.lapse.cli.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The figures, the findings and each timeline as CSV files. */
final class CsvReport {
    private CsvReport() {}

    static void write(Results results, Path folder) throws IOException {
        StringBuilder figures = new StringBuilder(line(List.of("experiment", "figure"), results.columns()));
        StringBuilder findings = new StringBuilder(line(List.of("experiment", "server"), List.of("finding")));
        for (Results.Section section : results.sections()) {
            String heading = section.experiment().heading();
            for (String label : section.labels()) {
                List<Object> cells = section.outcomes().stream()
                        .map(outcome -> outcome.figures().getOrDefault(label, ""))
                        .toList();
                figures.append(line(List.of(heading, label), cells));
            }
            for (int column = 0; column < results.columns().size(); column++) {
                String sentence = section.outcomes().get(column).sentence();
                findings.append(line(List.of(heading, results.columns().get(column)), List.of(sentence)));
            }
            if (section.hasTimeline()) {
                Files.writeString(folder.resolve(section.experiment().name() + ".csv"), timelines(results, section));
            }
        }
        Files.writeString(folder.resolve("figures.csv"), figures);
        Files.writeString(folder.resolve("findings.csv"), findings);
    }

    private static String timelines(Results results, Results.Section section) {
        List<String> lines = new ArrayList<>();
        for (int column = 0; column < results.columns().size(); column++) {
            Timeline timeline = section.outcomes().get(column).timeline();
            for (Timeline.Sample sample : timeline.samples()) {
                if (lines.isEmpty()) {
                    lines.add(line(List.of("server", "ms since " + timeline.origin()), timeline.series()));
                }
                lines.add(line(List.of(results.columns().get(column), sample.millis()), sample.counts()));
            }
        }
        return String.join("", lines);
    }

    private static String line(List<?> head, List<?> tail) {
        return Stream.concat(head.stream(), tail.stream())
                .map(cell -> field(cell.toString()))
                .collect(Collectors.joining(",", "", "\r\n"));
    }

    /** A server's words must not reach a spreadsheet as a formula. */
    private static String field(String cell) {
        String inert = cell.matches("(?s)[-=+@\\t\\r].*") && !cell.matches("-\\d+") ? "'" + cell : cell;
        return inert.matches("[^,\"\\r\\n]*") ? inert : '"' + inert.replace("\"", "\"\"") + '"';
    }
}
