package dev.lapse.cli.lab;

import dev.lapse.Lapse;
import dev.lapse.cli.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The outcome of every experiment in every column. The first are Lapse's modes, in the order of MODES, and then its quorum.
 *
 * @param explanations a sentence on each column
 */
record Results(List<String> columns, List<String> explanations, List<Section> sections) {
    static final List<Lapse.Mode> MODES = List.of(Lapse.Mode.values());
    static final String QUESTION = "What does a replica do with expired keys?";
    static final String COLUMNS = "Each column is a primary and a replica";

    static String about(Lapse.Mode mode) {
        return switch (mode) {
            case EXACT -> "Lapse as it is by default.";
            case REDIS_7_4 -> "Lapse set to imitate how Redis 7.4 expires keys.";
            case REDIS_3_0 -> "Lapse set to imitate how Redis 3.0 expires keys.";
        };
    }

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

    /** The answer to the question, from the first experiment that was run. Its findings go with it. */
    String answer() {
        Section first = sections.get(0);
        boolean keeps = first.labels().contains(Ghosts.STILL_STORED)
                && first.outcomes().stream()
                        .filter(Outcome::ran)
                        .allMatch(
                                outcome -> outcome.figures().get(Ghosts.STILL_STORED) instanceof Long keys && keys > 0);
        if (keeps) {
            return "It keeps them until its primary deletes them. Whether it counts or returns them meanwhile depends on"
                    + " the server.";
        }
        String verdict = findings(first).size() > 1 ? "It depends on the server" : "Every server does the same";
        return verdict + ", going by experiment " + first.experiment().heading() + ".";
    }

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
            if (column > MODES.size() && !ran.isEmpty()) {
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
