package dev.lapse.cli.audit;

import dev.lapse.cli.text.Table;
import dev.lapse.cli.text.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The report for a person. */
final class TextReport {
    private static final int PREFIXES_SHOWN = 10;

    private TextReport() {}

    static void print(Report report, PrintWriter out) {
        for (Report.Entry entry : report.entries()) {
            out.println();
            out.println(entry.name() + ": " + entry.role() + ", " + entry.product());
            totals(entry.census()).print(out);
            Census.Breakdown breakdown = entry.census().breakdown();
            if (breakdown != null && !breakdown.tally().prefixes().isEmpty()) {
                prefixes(breakdown).print(out);
                deadlines(breakdown).print(out);
            }
        }
        Report.Total total = report.total();
        if (total != null) {
            out.println();
            out.println("The cluster: " + total.shards() + (total.shards() == 1 ? " shard" : " shards"));
            totals(total.census()).print(out);
        }
        for (Finding finding : report.findings()) {
            out.println();
            out.println("Likely cause: " + finding.cause().title + " (" + finding.node() + ")");
            out.println(Text.wrap("  Seen:   ", finding.evidence()));
            out.println(Text.wrap("  Remedy: ", finding.cause().remedy));
        }
        for (String gap : report.gaps()) {
            out.println();
            out.println(Text.wrap("Incomplete: ", gap));
        }
        if (report.verdict() == Report.Verdict.HEALTHY) {
            out.println();
            out.println("Healthy: within the margins shown, no cause for concern was found.");
        }
    }

    private static Table totals(Census census) {
        Table table = new Table();
        table.row("  Stored keys", cells(Figure.exact(census.stored()), Text::count));
        table.row("  Live keys", cells(census.live(), Text::count));
        table.row("  Ghosts", cells(census.ghosts(), Text::count));
        table.row("  Memory of ghosts", cells(census.ghostBytes(), Text::size));
        table.line(Text.wrap("  ", census.method()));
        return table;
    }

    private static List<String> cells(@Nullable Figure figure, LongFunction<String> unit) {
        if (figure == null) {
            return List.of("unknown");
        }
        String margin = figure.margin() == 0 ? "" : "+/- " + unit.apply(figure.margin());
        return List.of(unit.apply(figure.value()), figure.exact() ? "exact" : "estimate", margin);
    }

    private static Table prefixes(Census.Breakdown breakdown) {
        Table table = new Table();
        table.line("");
        List<String> heads = List.of("live", "memory", "ghosts", "memory");
        table.row("  Prefix" + precision(breakdown), heads.subList(0, breakdown.seesGhosts() ? 4 : 2));
        List<Tally.Prefix> prefixes = breakdown.tally().prefixes();
        for (Tally.Prefix prefix : prefixes.subList(0, Math.min(prefixes.size(), PREFIXES_SHOWN))) {
            List<String> cells = new ArrayList<>(cells(prefix.live()));
            if (breakdown.seesGhosts()) {
                cells.addAll(cells(prefix.ghosts()));
            }
            table.row("    " + prefix.name(), cells);
        }
        if (prefixes.size() > PREFIXES_SHOWN) {
            table.line("    and " + Text.count(prefixes.size() - PREFIXES_SHOWN) + " more, which --json lists");
        }
        return table;
    }

    private static Table deadlines(Census.Breakdown breakdown) {
        Table table = new Table();
        table.line("");
        table.row("  Deadline" + precision(breakdown), List.of("keys", "memory"));
        for (Horizon horizon : Horizon.values()) {
            Sum sum = breakdown.tally().at(horizon);
            if (sum.count() > 0) {
                table.row("    " + horizon.label, cells(sum));
            }
        }
        return table;
    }

    private static String precision(Census.Breakdown breakdown) {
        return breakdown.exact() ? " (keys exact)" : " (estimates)";
    }

    private static List<String> cells(Sum sum) {
        return List.of(cell(sum.keys(), Text::count), cell(sum.bytes(), Text::size));
    }

    private static String cell(@Nullable Figure figure, LongFunction<String> unit) {
        if (figure == null) {
            return "unknown";
        }
        return unit.apply(figure.value()) + (figure.margin() == 0 ? "" : " +/- " + unit.apply(figure.margin()));
    }
}
