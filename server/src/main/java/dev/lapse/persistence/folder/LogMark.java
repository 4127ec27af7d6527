package dev.lapse.persistence.folder;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A place in a log: so many bytes into an increment. A dump carries the place that a log must reach to hold as much. */
public record LogMark(String lineage, long sequence, long bytes) {
    public static final String AUX_NAME = "lapse-log";

    private static final Pattern TEXT = Pattern.compile("(\\S+) (\\d{1,18}) (\\d{1,18})");

    static @Nullable LogMark parse(String text) {
        Matcher parts = TEXT.matcher(text);
        return parts.matches()
                ? new LogMark(parts.group(1), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)))
                : null;
    }

    /** A place that the log does not reach if it ends here. */
    public LogMark beyond() {
        return new LogMark(lineage, sequence, bytes + 1);
    }

    boolean isAfter(LogMark that) {
        return sequence != that.sequence ? sequence > that.sequence : bytes > that.bytes;
    }

    public String format() {
        return lineage + " " + sequence + " " + bytes;
    }
}
