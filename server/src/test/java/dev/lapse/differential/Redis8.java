package dev.lapse.differential;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Where Redis 8.8 alone answers otherwise than Redis 7.4. */
final class Redis8 extends Newer {
    private static final String FUTURE_ID = "4102444800000-*";
    private static final String[] OF_HISTORY = {
        "idmp-duration", "idmp-maxsize", "pids-tracked", "iids-tracked", "iids-added"
    };

    Redis8() {
        super(
                "<command-of-redis-8>",
                // Errors were reworded, or quote bytes that are not UTF-8.
                new Change("H.ETEX .*[^ -~].*", "-ERR unknown argument", "-ERR unknown argument"),
                new Change("XREAD.*", "-ERR Unbalanced", "-ERR Unbalanced"),
                new Change(
                        "HP?EXPIRE(AT)? .*",
                        "-ERR (Mandatory|Parameter|The `numfields`|NX and XX|GT and LT)",
                        "-ERR (unknown argument|.*FIELDS|wrong number|Multiple condition)"));
    }

    @Override
    public List<String> furtherRules() {
        return Stream.concat(
                        super.furtherRules().stream(),
                        Stream.generate(() -> "<stream-command-of-redis-8>").limit(3))
                .toList();
    }

    /** A stray condition may make a form that only Valkey takes. */
    @Override
    public boolean rulesOut(List<String> command) {
        boolean hasNx = command.contains("NX");
        return super.rulesOut(command) || (hasNx && command.get(0).equals("HSETEX")) || spoilsTheFutureStream(command);
    }

    /**
     * Only in the stream "future" does a generated id not depend on the clock. And only there is no deleted entry pending,
     * whose references Redis would drop without telling its replicas.
     */
    private static boolean spoilsTheFutureStream(List<String> command) {
        String line = String.join(" ", command);
        if (!line.matches("X\\w+ future .*")) {
            return line.matches("XADD .*( |00-)\\*.*|XDELEX .*DELREF.*");
        }
        boolean leavesReferences = line.matches("XDELEX.*|.*MAXLEN.*") && !line.matches(".*(DELREF|ACKED).*");
        return leavesReferences
                || (command.get(0).equals("XADD")
                        && !List.of("NOMKSTREAM", FUTURE_ID).contains(command.get(2)));
    }

    @Override
    public Answer comparable(List<String> command, Answer answer) {
        if (command.get(0).startsWith("GEO")) {
            // Coordinates had 17 decimal places, and are now as short as they can be.
            return answer.withEachText(text -> text.matches("-?\\d\\d?\\d?\\.\\d{5,}(e-\\d+)?")
                    ? String.format(Locale.ROOT, "%.11f", Double.valueOf(text))
                    : text);
        }
        if (command.get(0).equals("XINFO") && command.contains("STREAM")) {
            // Lapse shows no history that is as new, and does not tell other servers of a duplicate.
            boolean isAsNew =
                    answer.toString().matches("(?s).*duration, :100, .idmp-maxsize, :100, .*iids-added, :0,.*");
            return (isAsNew ? answer.without(OF_HISTORY) : answer).without("iids-duplicates");
        }
        if (command.get(0).equals("XREADGROUP") && command.contains("CLAIM")) {
            return withoutIdleTimes(answer);
        }
        return answer;
    }

    /** Their order follows those times too. */
    private static Answer withoutIdleTimes(Answer answer) {
        Answer inner = answer.withEachItem(Redis8::withoutIdleTimes);
        if (inner.items().size() == 4 && inner.items().get(2).type() == ':') {
            return inner.withItem(2, idle -> idle.withText(""));
        }
        return inner.items().stream().allMatch(item -> item.type() == '*') ? inner.sorted(1) : inner;
    }
}
