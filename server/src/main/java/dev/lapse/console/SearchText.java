package dev.lapse.console;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What someone has typed or pasted to find a job: a part of it as it is stored, or as the page shows it. */
final class SearchText {
    static final int MAX_SEARCHED_BYTES = 4096;

    private final String typed;
    private final String trimmed;
    private final String lowered;
    private final boolean mayBeAsShown;

    SearchText(String typed) {
        this.typed = typed;
        // With the spaces that come along when text is copied from a page or a chat.
        this.trimmed = typed.replaceAll("^[\\s\\h]+|[\\s\\h]+$", "");
        this.lowered = trimmed.toLowerCase(Locale.ROOT);
        this.mayBeAsShown = trimmed.contains("\\") || trimmed.endsWith("…");
    }

    static Bytes searchedPartOf(Bytes text) {
        return text.limit(MAX_SEARCHED_BYTES);
    }

    boolean isEmpty() {
        return trimmed.isEmpty();
    }

    /** In either letter case. */
    boolean isIn(Bytes text) {
        return isIn(searchedPartOf(text).toString()) || (mayBeAsShown && isIn(Text.shortened(text)));
    }

    /** The keys that it may spell out in full, the likeliest first. */
    List<Bytes> wholeKeys() {
        List<Bytes> keys = new ArrayList<>(List.of(Bytes.of(typed), Bytes.of(trimmed)));
        List<Bytes> unescaped = Words.split(Bytes.of('"' + trimmed.replace("\"", "\\\"") + '"'));
        if (unescaped != null) {
            unescaped.stream()
                    .filter(key -> Text.shortened(key).equals(trimmed))
                    .forEach(keys::add);
        }
        return keys;
    }

    private boolean isIn(String text) {
        return text.toLowerCase(Locale.ROOT).contains(lowered);
    }
}
