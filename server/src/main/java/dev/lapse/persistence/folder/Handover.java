package dev.lapse.persistence.folder;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The annotation that opens an increment: how long the one before it was, and how much of that was synced.
 *
 * <p>Syncing that file before going on would stall every client. Without that, a power cut can take its end and spare
 * the start of the next, and this is how replay knows not to jump the gap.
 */
public record Handover(long sequence, long bytes, long syncedBytes) {
    private static final Pattern TEXT = Pattern.compile("#FOLLOWS:(\\d{1,18}):(\\d{1,18}):(\\d{1,18})");

    public static @Nullable Handover parse(String annotation) {
        Matcher parts = TEXT.matcher(annotation);
        return parts.matches()
                ? new Handover(
                        Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)))
                : null;
    }

    public String format() {
        return "#FOLLOWS:" + sequence + ":" + bytes + ":" + syncedBytes;
    }
}
