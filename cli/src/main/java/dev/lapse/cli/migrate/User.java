package dev.lapse.cli.migrate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A line of {@code ACL LIST}, one character to a byte, since names and patterns may be binary. */
record User(String name, String rules) {
    private static final Pattern COMMAND_RULE = Pattern.compile(" [+-](?!@)([^ )]+)");
    private static final Pattern PASSWORD_RULE = Pattern.compile(" #\\p{XDigit}{64}");

    static Map<String, User> allOf(Server server) {
        Map<String, User> users = new TreeMap<>();
        for (Object line : server.list("ACL", "LIST")) {
            String[] words = new String((byte[]) line, ISO_8859_1).split(" ", 3);
            // Valkey 9.1 spells out this default, which no other server knows.
            users.put(words[1], new User(words[1], " " + words[2].replace(" alldbs", "")));
        }
        return users;
    }

    byte[] nameBytes() {
        return name.getBytes(ISO_8859_1);
    }

    String shownName() {
        return new String(nameBytes(), UTF_8);
    }

    boolean has(String flag) {
        return (rules + " ").contains(" " + flag + " ");
    }

    private Set<String> passwords() {
        return PASSWORD_RULE
                .matcher(rules)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    User withPasswordsOf(User other) {
        Set<String> added = other.passwords();
        added.removeAll(passwords());
        return has("nopass") || !other.has("on") ? this : new User(name, rules + String.join("", added));
    }

    /** A rule about a command that a server lacks would be refused there, and could allow or forbid nothing. */
    User limitedTo(Set<String> commands) {
        String kept = COMMAND_RULE
                .matcher(rules)
                .replaceAll(rule -> exists(rule.group(1), commands) ? Matcher.quoteReplacement(rule.group()) : "");
        return new User(name, kept);
    }

    private static boolean exists(String command, Set<String> commands) {
        String parent = command.split("\\|", -1)[0];
        // After a command without subcommands the bar stands before a first argument, as in select|0.
        return commands.contains(command)
                || (commands.contains(parent) && commands.stream().noneMatch(known -> known.startsWith(parent + "|")));
    }

    /** The command that makes a server's user of this name exactly this one, in one step. */
    Object[] declaration(String... moreRules) {
        List<String> start = List.of("ACL", "SETUSER", name, "reset", "resetchannels");
        return Stream.of(start, Arrays.asList(rules.substring(1).split(" ", -1)), List.of(moreRules))
                .flatMap(List::stream)
                .map(word -> word.getBytes(ISO_8859_1))
                .toArray();
    }
}
