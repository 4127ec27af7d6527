package dev.lapse.differential;

import java.util.List;

/** Where Redis 7.0 answers otherwise than 7.4, which Lapse follows.  */
final class Redis70 implements Dialect {
    private static final List<Change> CHANGES = List.of(
            // Errors were reworded.
            new Change("XREAD.*", "-ERR Unbalanced", "-ERR Unbalanced"),
            // Arguments are checked before the key is looked at.
            new Change("BIT(COUNT|POS) .*", "-ERR", ":|-WRONGTYPE"),
            // Cursors are checked strictly.
            new Change(".?SCAN .*", "-ERR invalid cursor", ""),
            // A read or claim that finds nothing now creates its consumer.
            new Change("XGROUP CREATECONSUMER .*", ":", ":"));

    @Override
    public List<String> furtherRules() {
        return List.of();
    }

    @Override
    public boolean scriptsMayBlock() {
        return false;
    }

    @Override
    public boolean rulesOut(List<String> command) {
        boolean timeoutOverflows = command.get(0).startsWith("B") && command.contains("9223372036854775808");
        boolean rankHasOption = command.get(0).endsWith("RANK")
                && command.size() > 3
                && !command.get(0).contains("REM");
        return Dialect.aggregatesByCount(command) || timeoutOverflows || rankHasOption;
    }

    @Override
    public boolean explains(List<String> command, Answer lapse, Answer redis) {
        String line = String.join(" ", command);
        if (line.matches("XINFO (GROUPS|CONSUMERS) .*")) {
            return withoutIdleConsumers(lapse).equals(withoutIdleConsumers(redis));
        }
        // Doubles had 17 digits, and are now as short as they can be.
        return lapse.withDoublesRespelled().equals(redis.withDoublesRespelled())
                || CHANGES.stream().anyMatch(change -> change.explains(line, lapse, redis));
    }

    private static Answer withoutIdleConsumers(Answer rows) {
        Answer shortened =
                rows.withEachItem(row -> row.without("consumers", "idle", "inactive", "entries-read", "lag"));
        return shortened.withItems(shortened.items().stream()
                .filter(row -> !row.toString().endsWith("$pending, :0]"))
                .toList());
    }
}
