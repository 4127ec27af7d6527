package dev.lapse.differential;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Takes out of a reply what two runs of Redis itself would not agree on: order, chance and the clock. */
final class Unspecified {
    private static final String START_OF_ABSOLUTE_DEADLINES = "41024448";
    private static final List<Pattern> NOT_COMPARABLE = Stream.of(
                    // Ranges by text over members whose scores differ.
                    "ZADD words(?!( 0 \\S+)+$).*",
                    "(?=.*LEX)(?!.* words).*",
                    // Redis's two encodings disagree about a negative offset.
                    "Z.* LIMIT -.*",
                    // A cursor means something only to the server that gave it.
                    "(SCAN|[HSZ]SCAN \\S*) (007|\\+1|9223372036854775808).*",
                    // What is read from a damaged HyperLogLog.
                    "(APPEND|SETRANGE|SETBIT|BITFIELD) hll:.*",
                    // The own order of what may be a set.
                    "SORT (?!sorted|words).* BY [^* ]*( .*)?",
                    // Two names for one place tie for distance.
                    "GEOADD .*\\.\\d+ \\S+\\.\\d+ (?![A-Z][a-z]).*",
                    // Lapse accepts Valkey's form without an end.
                    "BITCOUNT \\S* \\S*")
            .map(Pattern::compile)
            .toList();

    private Unspecified() {}

    /** Whether a spoiled command asks for something on which there is no one answer to compare. */
    static boolean covers(List<String> command) {
        String line = String.join(" ", command);
        return NOT_COMPARABLE.stream().anyMatch(pattern -> pattern.matcher(line).matches());
    }

    static Answer remove(List<String> command, Answer answer) {
        return switch (command.get(0)) {
            case "KEYS", "SMEMBERS", "SINTER", "SUNION", "SDIFF", "HKEYS", "HVALS" -> answer.sorted(1);
            case "HGETALL" -> answer.sorted(2);
            case "SCAN", "SSCAN" -> answer.withItem(1, found -> found.sorted(1));
            case "HSCAN" -> answer.withItem(1, found -> found.sorted(2));
            case "ZSCAN" -> answer.withDoublesRespelled().withItem(1, found -> found.sorted(2));
            case "RANDOMKEY", "SPOP", "SRANDMEMBER", "HRANDFIELD", "ZRANDMEMBER" -> blank(answer);
            case "TTL", "PTTL", "HTTL", "HPTTL" -> answer.withEachText(Unspecified::blankIfPositive);
            case "EXPIRETIME", "PEXPIRETIME", "HEXPIRETIME", "HPEXPIRETIME" ->
                answer.withEachText(
                        time -> time.startsWith(START_OF_ABSOLUTE_DEADLINES) ? time : blankIfPositive(time));
            case "XPENDING" -> answer.withEachItem(entry -> entry.withItem(2, Unspecified::blankIfInteger));
            case "XINFO" -> streamFacts(command, answer);
            // Whether a score of zero keeps its sign depends on the encoding.
            default -> answer.withEachText(text -> text.equals("-0") ? "0" : text);
        };
    }

    /** The counts of tree nodes describe Redis's own structures. */
    private static Answer streamFacts(List<String> command, Answer answer) {
        return command.contains("STREAM")
                ? answer.without("radix-tree-keys", "radix-tree-nodes")
                : answer.withEachItem(facts -> facts.without("idle", "inactive"));
    }

    private static Answer blank(Answer answer) {
        return answer.withEachText(text -> "");
    }

    private static Answer blankIfInteger(Answer answer) {
        return answer.type() == ':' ? blank(answer) : answer;
    }

    private static String blankIfPositive(String number) {
        return number.matches("[1-9]\\d*") ? "" : number;
    }
}
