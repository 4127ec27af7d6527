package dev.lapse.cli.lab;

import dev.lapse.Lapse;
import dev.lapse.cli.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The outcome of every experiment on every pair. The first columns are Lapse's modes, in the order of MODES. */
record Results(List<String> columns, List<Section> sections) {
    static final List<Lapse.Mode> MODES = List.of(Lapse.Mode.values());

    /** One experiment, with an outcome for each column. */
    record Section(Experiment experiment, List<Outcome> outcomes) {
        List<String> labels() {
            return outcomes.stream()
                    .flatMap(outcome -> outcome.figures().keySet().stream())
                    .distinct()
                    .toList();
        }

        List<String> cells(String label) {
            return outcomes.stream()
                    .map(outcome -> outcome.figures().getOrDefault(label, "-"))
                    .map(figure -> figure instanceof Long number ? Text.count(number) : figure.toString())
                    .toList();
        }

        boolean hasTimeline() {
            return outcomes.stream()
                    .anyMatch(outcome -> !outcome.timeline().samples().isEmpty());
        }
    }

    /** A sentence, and the columns that it is true of. */
    record Finding(String subjects, String sentence) {}

    List<Finding> findings(Section section) {
        Map<String, List<String>> subjects = new LinkedHashMap<>();
        for (int column = 0; column < columns.size(); column++) {
            subjects.computeIfAbsent(section.outcomes().get(column).sentence(), sentence -> new ArrayList<>())
                    .add(columns.get(column));
        }
        return subjects.entrySet().stream()
                .map(entry -> new Finding(
                        entry.getValue().equals(columns) ? "All" : String.join(", ", entry.getValue()), entry.getKey()))
                .toList();
    }

    /** For each server other than the lab's own, which mode it behaves like and what could not be tried on it. */
    List<String> summary() {
        List<String> sentences = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            List<String> missing = new ArrayList<>();
            List<Section> ran = new ArrayList<>();
            for (Section section : sections) {
                if (section.outcomes().get(column).ran()) {
                    ran.add(section);
                } else {
                    missing.add(section.experiment().id());
                }
            }
            if (column >= MODES.size() && !ran.isEmpty()) {
                sentences.add(likeness(column, ran));
            }
            if (!missing.isEmpty()) {
                sentences.add(columns.get(column) + " has no result for " + String.join(", ", missing) + ".");
            }
        }
        return sentences;
    }

    private String likeness(int column, List<Section> ran) {
        List<List<String>> differences = IntStream.range(0, MODES.size())
                .mapToObj(mode -> differences(column, mode, ran))
                .toList();
        int fewest = differences.stream().mapToInt(List::size).min().orElseThrow();
        List<String> closest = new ArrayList<>();
        for (int mode = 0; mode < MODES.size(); mode++) {
            if (differences.get(mode).size() == fewest) {
                closest.add(columns.get(mode)
                        + (fewest == 0 ? "" : " (not on " + String.join(", ", differences.get(mode)) + ")"));
            }
        }
        return Text.format(
                "%s agrees with %s on %d of %d findings.",
                columns.get(column), String.join(" and ", closest), ran.size() - fewest, ran.size());
    }

    private static List<String> differences(int column, int mode, List<Section> ran) {
        return ran.stream()
                .filter(section -> !section.outcomes()
                        .get(column)
                        .sentence()
                        .equals(section.outcomes().get(mode).sentence()))
                .map(section -> section.experiment().id())
                .toList();
    }

    boolean anyFailed() {
        return sections.stream()
                .flatMap(section -> section.outcomes().stream())
                .anyMatch(outcome -> outcome.status() == Outcome.Status.FAILED);
    }
}
