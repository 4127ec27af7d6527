package dev.lapse.cli.text;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** Rows of a label and right-aligned figures, with free lines between them that leave the columns alone. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();
    private final List<Integer> widths = new ArrayList<>();

    public void row(String label, List<String> cells) {
        List<String> row = new ArrayList<>(List.of(label));
        row.addAll(cells);
        for (int column = 0; column < row.size(); column++) {
            if (column == widths.size()) {
                widths.add(0);
            }
            widths.set(column, Math.max(widths.get(column), row.get(column).length()));
        }
        rows.add(row);
    }

    public void line(String text) {
        rows.add(List.of(text));
    }

    public void print(PrintWriter out) {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder(row.get(0));
            int edge = widths.isEmpty() ? 0 : widths.get(0);
            for (int column = 1; column < row.size(); column++) {
                edge += 2 + widths.get(column);
                String cell = row.get(column);
                line.append(" ".repeat(edge - line.length() - cell.length())).append(cell);
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
