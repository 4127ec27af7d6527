package dev.lapse.cli.lab;

import dev.lapse.cli.text.Table;
import dev.lapse.cli.text.Text;
import java.io.PrintWriter;

/** The comparison as one table, with each experiment's findings under its figures. */
final class ConsoleReport {
    private ConsoleReport() {}

    static void print(Results results, PrintWriter out) {
        Table table = new Table();
        table.line(Results.QUESTION);
        table.line(Text.wrap("", results.answer()));
        findings(results, results.sections().get(0), table);
        table.line("");
        table.line(Results.COLUMNS + ":");
        for (int column = 0; column < results.columns().size(); column++) {
            table.line(Text.wrap(
                    "  ",
                    results.columns().get(column) + ": "
                            + results.explanations().get(column)));
        }
        for (Results.Section section : results.sections()) {
            table.line("");
            table.row(section.experiment().heading(), results.columns());
            for (String label : section.labels()) {
                table.row("  " + label, section.cells(label));
            }
            table.line(Text.wrap("  Set-up: ", section.experiment().setUp()));
            findings(results, section, table);
        }
        table.line("");
        results.summary().forEach(sentence -> table.line(Text.wrap("", sentence)));
        table.print(out);
    }

    private static void findings(Results results, Results.Section section, Table table) {
        for (Results.Finding finding : results.findings(section)) {
            table.line(Text.wrap("  > ", finding.subjects() + ": " + finding.sentence()));
        }
    }
}
