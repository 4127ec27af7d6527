package dev.lapse.differential;

import java.util.List;
import java.util.Locale;

/** Where Redis 8.8 alone answers otherwise than Redis 7.4. */
final class Redis8 extends Newer {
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

    /** A stray condition may make a form that only Valkey takes. */
    @Override
    public boolean rulesOut(List<String> command) {
        boolean hasNx = command.contains("NX");
        return super.rulesOut(command) || (hasNx && command.get(0).equals("HSETEX"));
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
            return answer.without(
                    "idmp-duration", "idmp-maxsize", "pids-tracked", "iids-tracked", "iids-added", "iids-duplicates");
        }
        return super.comparable(command, answer);
    }
}
