package dev.lapse.differential;

import java.util.List;
import java.util.regex.Pattern;

/** Where Redis 7.0 answers otherwise than 7.4, which Lapse follows. None of this is excused when the Redis is 7.4. */
final class ChangesSinceRedis70 {
    /** Patterns for a command's line, and for the start of its reply in 7.4 and in 7.0. */
    private record Change(String command, String now, String before) {
        boolean explains(String line, Answer lapse, Answer redis) {
            return line.matches(command) && startsWith(lapse, now) && startsWith(redis, before);
        }

        private static boolean startsWith(Answer answer, String pattern) {
            return Pattern.compile(pattern).matcher(answer.toString()).lookingAt();
        }
    }

    private static final List<Change> CHANGES = List.of(
            // Errors were reworded.
            new Change("XREAD.*", "-ERR Unbalanced", "-ERR Unbalanced"),
            // Arguments are checked before the key is looked at.
            new Change("BIT(COUNT|POS) .*", "-ERR", ":|-WRONGTYPE"),
            // Cursors are checked strictly.
            new Change(".?SCAN .*", "-ERR invalid cursor", ""),
            // A read or claim that finds nothing now creates its consumer.
            new Change("XGROUP CREATECONSUMER .*", ":", ":"));

    private ChangesSinceRedis70() {}

    /** Whether the command would be refused by only one of the two, after which their data would differ. */
    static boolean ruleOut(List<String> command) {
        boolean timeoutOverflows = command.get(0).startsWith("B") && command.contains("9223372036854775808");
        boolean rankHasOption = command.get(0).endsWith("RANK")
                && command.size() > 3
                && !command.get(0).contains("REM");
        return timeoutOverflows || rankHasOption;
    }

    static boolean explain(List<String> command, Answer lapse, Answer redis) {
        String line = String.join(" ", command);
        if (line.matches("XINFO (GROUPS|CONSUMERS) .*")) {
            return withoutIdleConsumers(lapse).equals(withoutIdleConsumers(redis));
        }
        // Doubles had 17 digits, and are now as short as they can be.
        return lapse.withDoublesRespelled().equals(redis.withDoublesRespelled())
                || CHANGES.stream().anyMatch(change -> change.explains(line, lapse, redis));
    }

    private static Answer withoutIdleConsumers(Answer rows) {
        Answer shortened = rows.withEachItem(row -> row.without("consumers", "idle", "inactive"));
        return shortened.withItems(shortened.items().stream()
                .filter(row -> !row.toString().endsWith("$pending, :0]"))
                .toList());
    }
}
