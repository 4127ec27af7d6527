package dev.lapse.bench.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The results of a run. Its notes say where and how they were taken, and which rows failed. */
public record Report(
        String serverName,
        List<String> peerNames,
        List<String> notes,
        List<Result> results,
        Map<String, Long> secondsByRow) {
    public Report(String serverName, List<String> peerNames, List<String> notes, List<Result> results) {
        this(serverName, peerNames, notes, results, new LinkedHashMap<>());
    }

    public String markdown() {
        List<String> heads = new ArrayList<>(List.of("Row", "Measure", "Unit", serverName));
        peerNames.forEach(peer -> Collections.addAll(heads, peer, "Ratio"));
        Collections.addAll(heads, "Target", "Met");
        StringBuilder text = new StringBuilder(tableLine(heads));
        text.append("|---|---|---|--:|")
                .append("--:|--:|".repeat(peerNames.size()))
                .append("---|---|\n");
        results.forEach(result -> text.append(tableLine(cellsOf(result))));
        notes.forEach(note -> text.append('\n').append(note).append('\n'));
        if (!secondsByRow.isEmpty()) {
            text.append('\n').append(durations()).append('\n');
        }
        return text.toString();
    }

    private List<String> cellsOf(Result result) {
        Metric metric = result.metric();
        List<String> cells = new ArrayList<>(
                List.of("`" + result.row() + "`", metric.title(), metric.unit().symbol, withSpread(result.server())));
        for (Sample peer : result.peers()) {
            double ratio = result.ratio(peer);
            cells.add((metric.peer() == null ? "" : metric.peer() + ": ") + withSpread(peer));
            cells.add(Double.isNaN(ratio) ? "" : Figures.brief(ratio) + "x");
        }
        cells.addAll(Collections.nCopies(2 * absentPeers(result), ""));
        cells.add(result.targetText());
        cells.add(
                result.verdict() == Result.Verdict.NO
                        ? "**no**"
                        : result.verdict().word());
        return cells;
    }

    private int absentPeers(Result result) {
        return peerNames.size() - result.peers().size();
    }

    private String durations() {
        long total = secondsByRow.values().stream().mapToLong(Long::longValue).sum();
        return secondsByRow.entrySet().stream()
                .map(row -> row.getKey() + " " + row.getValue() + " s")
                .collect(Collectors.joining(", ", "The rows took " + total + " s: ", "."));
    }

    private static String tableLine(List<String> cells) {
        return cells.stream().map(cell -> cell.replace("|", "\\|")).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String withSpread(Sample sample) {
        String least = Figures.brief(sample.min());
        String most = Figures.brief(sample.max());
        return Figures.brief(sample.median()) + (least.equals(most) ? "" : " (" + least + "–" + most + ")");
    }

    /** Each line carries the notes, so that figures from a smoke run stay marked wherever they are pasted. */
    public String csv() {
        StringBuilder text = new StringBuilder("row,measure,unit,server_median,server_min,server_max,");
        for (int peer = 1; peer <= peerNames.size(); peer++) {
            text.append("peer#_median,peer#_min,peer#_max,ratio#,".replace("#", peer == 1 ? "" : String.valueOf(peer)));
        }
        text.append("target,met,notes\n");
        for (Result result : results) {
            List<String> cells = new ArrayList<>();
            Stream.of(
                            result.row(),
                            result.metric().titleWithPeer(),
                            result.metric().unit().symbol)
                    .map(Report::quoted)
                    .forEach(cells::add);
            cells.addAll(statistics(result.server()));
            for (Sample peer : result.peers()) {
                cells.addAll(statistics(peer));
                cells.add(exact(result.ratio(peer)));
            }
            cells.addAll(Collections.nCopies(4 * absentPeers(result), ""));
            Stream.of(result.targetText(), result.verdict().word(), String.join(" ", notes))
                    .map(Report::quoted)
                    .forEach(cells::add);
            text.append(String.join(",", cells)).append('\n');
        }
        return text.toString();
    }

    private static List<String> statistics(Sample sample) {
        return DoubleStream.of(sample.median(), sample.min(), sample.max())
                .mapToObj(Report::exact)
                .toList();
    }

    private static String quoted(String text) {
        return "\"" + text.replace("\"", "\"\"") + "\"";
    }

    private static String exact(double value) {
        return Double.isNaN(value) ? "" : String.valueOf(value);
    }

    public String svg() {
        return new Chart(this).draw();
    }
}
