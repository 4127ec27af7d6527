package dev.lapse.persistence;

import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The point in a replication stream that some data is the result of.
 *
 * @param database the one that the stream has selected there
 */
public record ReplicationPosition(String id, long offset, int database) {
    private static final String ANNOTATION = "#REPL:";
    private static final Pattern FIELDS = Pattern.compile("(\\w{40}):(\\d{1,18}):(\\d{1,9})");

    /** From a snapshot's aux fields, if they give one. */
    public static @Nullable ReplicationPosition fromAux(Map<String, String> aux) {
        return parse(aux.get("repl-id") + ":" + aux.get("repl-offset") + ":" + aux.get("repl-stream-db"));
    }

    static @Nullable ReplicationPosition fromAnnotation(String line) {
        return line.startsWith(ANNOTATION) ? parse(line.substring(ANNOTATION.length())) : null;
    }

    private static @Nullable ReplicationPosition parse(String text) {
        Matcher fields = FIELDS.matcher(text);
        return fields.matches()
                ? new ReplicationPosition(
                        fields.group(1), Long.parseLong(fields.group(2)), Integer.parseInt(fields.group(3)))
                : null;
    }

    /** Gives the aux fields that Redis reads it from. */
    public void toAux(BiConsumer<String, String> aux) {
        aux.accept("repl-stream-db", String.valueOf(Math.max(0, database)));
        aux.accept("repl-id", id);
        aux.accept("repl-offset", String.valueOf(offset));
    }

    String toAnnotation() {
        return ANNOTATION + id + ":" + offset + ":" + Math.max(0, database);
    }
}
