package dev.lapse.cli.text;

import java.util.Locale;

/** Figures and paragraphs, worded the same in every locale. */
public final class Text {
    private static final int LINE_WIDTH = 100;

    private Text() {}

    public static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }

    public static String count(long number) {
        return format("%,d", number);
    }

    public static String count(long number, String one, String many) {
        return count(number) + " " + (number == 1 ? one : many);
    }

    public static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return format("%.1f %siB", bytes / Math.pow(1024, power), "KMGTPE".charAt(power - 1));
    }

    /** A server's own words may be quoted, and must not drive the terminal. */
    public static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    /** Breaks a paragraph into lines. The first starts with the lead, and the others are indented to match. */
    public static String wrap(String lead, String paragraph) {
        StringBuilder lines = new StringBuilder();
        StringBuilder line = new StringBuilder(lead);
        for (String word : paragraph.split(" ", -1)) {
            if (line.length() > lead.length() && line.length() + word.length() > LINE_WIDTH) {
                lines.append(line.toString().stripTrailing()).append('\n');
                line = new StringBuilder(" ".repeat(lead.length()));
            }
            line.append(word).append(' ');
        }
        return lines.append(line.toString().stripTrailing()).toString();
    }
}
