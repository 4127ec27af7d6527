package dev.lapse.differential;

import java.util.List;

/** Where Valkey 9.1 alone answers otherwise than Redis 7.4. */
final class Valkey9 extends Newer {
    Valkey9() {
        super(
                "<command-of-valkey-9>",
                // Errors were reworded.
                new Change(".*", "-ERR Unknown Redis command", "-ERR unknown subcommand"),
                new Change("EVAL.*", "-ERR Lua redis lib command arguments", "-ERR Command arguments"),
                new Change("GEO.*", "-ERR could not decode", "-ERR member .* does not exist"),
                new Change("GEOSEARCH.*", "-ERR exactly one of BYRADIUS", "-ERR exactly one of BYRADIUS"),
                // Field deadlines were written anew, with other errors in another order.
                new Change(FIELD_COMMAND + " .*", "-", "-"),
                // A lifetime is checked before the key is looked at, or after.
                new Change("GETEX .*", "_|-WRONGTYPE", "-ERR (value is not an integer|invalid expire time)"),
                new Change("HSETEX .*X .*", "-ERR (value is not an integer|invalid expire time)", ":0"),
                new Change("SCAN .* TYPE .*", "\\*", "-ERR unknown type name"));
    }

    /** It takes none of Redis's versions after 11. */
    @Override
    public boolean restores(String payload) {
        return payload.length() < 10 || payload.charAt(payload.length() - 10) <= 11;
    }

    /** It wants no option after the fields, and does not always look where the keyword FIELDS is. */
    @Override
    public boolean rulesOut(List<String> command) {
        boolean misplaced = command.indexOf("FIELDS") < 2 || command.lastIndexOf("NX") > command.indexOf("FIELDS");
        // It leaves a key that is named like a condition out of what it sends its replicas.
        boolean losesKey = String.join(" ", command).matches("HSETEX F?[NX]X .*");
        return super.rulesOut(command)
                || Dialect.aggregatesByCount(command)
                || losesKey
                || (command.get(0).matches(FIELD_COMMAND) && misplaced);
    }

    @Override
    public Answer comparable(List<String> command, Answer answer) {
        if (answer.isError()) {
            // Scripts' errors name neither Redis nor the script.
            return answer.withText(answer.text().replaceAll("(Redis|Valkey) |[0-9a-f]{40}, ", ""));
        }
        if (command.get(0).equals("HEXPIRETIME")) {
            // It rounds to the nearest second, where Redis rounds up. HPEXPIRETIME is compared in full.
            return answer.withEachText(seconds -> seconds.startsWith("-") ? seconds : "");
        }
        return super.comparable(command, answer);
    }
}
