package dev.lapse.differential;

import java.util.List;
import java.util.stream.Stream;

/** Where both Redis 8.8 and Valkey 9.1 answer otherwise than Redis 7.4, which Lapse follows. */
abstract class Newer implements Dialect {
    static final String FIELD_COMMAND = "H(P?EXPIRE(AT|TIME)?|P?TTL|PERSIST|SETEX|GETEX|GETDEL)";

    private static final List<Change> SHARED = List.of(
            // An empty string no longer sorts as zero.
            new Change("SORT.*", "\\*", "-ERR One or more scores"));

    private final String ownRule;
    private final List<Change> changes;

    Newer(String ownRule, Change... ownChanges) {
        this.ownRule = ownRule;
        this.changes = Stream.concat(SHARED.stream(), Stream.of(ownChanges)).toList();
    }

    @Override
    public List<String> furtherRules() {
        return List.of("<command-of-7.4>", "<command-of-both>", ownRule);
    }

    @Override
    public boolean rulesOut(List<String> command) {
        return command.get(0).equals("SORT") && command.contains("STORE") && !command.contains("ALPHA");
    }

    @Override
    public boolean explains(List<String> command, Answer lapse, Answer other) {
        String line = String.join(" ", command);
        return changes.stream().anyMatch(change -> change.explains(line, lapse, other));
    }
}
