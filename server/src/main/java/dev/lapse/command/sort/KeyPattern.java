package dev.lapse.command.sort;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;
import dev.lapse.value.Value;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.string.StringValue;
import org.jspecify.annotations.Nullable;

/**
 * The argument of {@code BY} or {@code GET}. With an element in place of its first star it names a string, or after
 * {@code ->} a field of a hash. A lone {@code #} stands for the element itself.
 */
final class KeyPattern {
    private static final Bytes STAR = Bytes.of("*");
    private static final Bytes ARROW = Bytes.of("->");

    private final Bytes text;
    private final int starAt;
    private final int keyEnd;

    KeyPattern(Bytes text) {
        this.text = text;
        starAt = indexOf(STAR, 0);
        int arrowAt = indexOf(ARROW, starAt + 1);
        keyEnd = arrowAt + ARROW.length() < text.length() ? arrowAt : text.length();
    }

    boolean hasStar() {
        return starAt < text.length();
    }

    /** The value, or null if there is none or its key holds another type. */
    @Nullable
    Bytes lookUp(Database database, Bytes element) {
        if (!hasStar()) {
            return text.is("#") ? element : null;
        }
        Buffer key = new Buffer().put(text.slice(0, starAt)).put(element).put(text.slice(starAt + 1, keyEnd));
        Value value = database.readAny(key.view());
        if (keyEnd == text.length()) {
            return value instanceof StringValue string ? string.read() : null;
        }
        return value instanceof HashValue hash ? hash.get(text.slice(keyEnd + ARROW.length(), text.length())) : null;
    }

    /** The length of the text if the mark is not there. */
    private int indexOf(Bytes mark, int from) {
        int at = Math.min(from, text.length());
        while (at < text.length() && !text.slice(at, text.length()).startsWith(mark)) {
            at++;
        }
        return at;
    }
}
