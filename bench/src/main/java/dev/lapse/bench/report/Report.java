package dev.lapse.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The results of a run. Its notes say where and how they were taken, and which rows failed. */
public record Report(String serverName, String peerName, List<String> notes, List<Result> results) {
    public String markdown() {
        StringBuilder text = new StringBuilder();
        text.append(tableLine(List.of("Row", "Measure", "Unit", serverName, peerName, "Ratio", "Target", "Met")));
        text.append("|---|---|---|--:|--:|--:|---|---|\n");
        for (Result result : results) {
            text.append(tableLine(List.of(
                    "`" + result.row() + "`",
                    result.metric().title(),
                    result.metric().unit().symbol,
                    withSpread(result.server()),
                    (result.metric().peer() == null ? "" : result.metric().peer() + ": ") + withSpread(result.peer()),
                    Double.isNaN(result.ratio()) ? "" : Figures.brief(result.ratio()) + "x",
                    result.targetText(),
                    result.verdict() == Result.Verdict.NO
                            ? "**no**"
                            : result.verdict().word())));
        }
        notes.forEach(note -> text.append('\n').append(note).append('\n'));
        return text.toString();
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
        text.append("peer_median,peer_min,peer_max,ratio,target,met,notes\n");
        for (Result result : results) {
            List<String> cells = new ArrayList<>();
            Stream.of(
                            result.row(),
                            result.metric().titleWithPeer(),
                            result.metric().unit().symbol)
                    .map(Report::quoted)
                    .forEach(cells::add);
            for (Sample sample : List.of(result.server(), result.peer())) {
                DoubleStream.of(sample.median(), sample.min(), sample.max())
                        .mapToObj(Report::exact)
                        .forEach(cells::add);
            }
            cells.add(exact(result.ratio()));
            Stream.of(result.targetText(), result.verdict().word(), String.join(" ", notes))
                    .map(Report::quoted)
                    .forEach(cells::add);
            text.append(String.join(",", cells)).append('\n');
        }
        return text.toString();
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
