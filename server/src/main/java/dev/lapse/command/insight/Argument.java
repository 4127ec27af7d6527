package dev.lapse.command.insight;

import dev.lapse.resp.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A command's arguments as the tree that {@code COMMAND DOCS} gives, from which redis-cli makes its hints. It is read
 * from the usage: capitals are keywords, square brackets mean optional, angle brackets group, and {@code ...} repeats
 * its group. A bar between spaces parts whole phrases, and one without parts words.
 */
record Argument(String name, String type, List<Argument> parts, boolean optional, boolean multiple) {
    private static final Pattern TOKEN = Pattern.compile("[\\[\\]<>]|[^\\s\\[\\]<>]+");
    private static final String KEYWORD = "pure-token";
    private static final String SEQUENCE = "block";

    static List<Argument> parse(String syntax) {
        Argument whole = choice(new ArrayDeque<>(
                TOKEN.matcher(syntax).results().map(MatchResult::group).toList()));
        return whole.optional || whole.multiple ? List.of(whole) : whole.inSequence();
    }

    static void write(Reply reply, List<Argument> arguments) {
        reply.bulk("arguments").array(arguments.size());
        arguments.forEach(argument -> argument.write(reply));
    }

    private void write(Reply reply) {
        List<String> flags = new ArrayList<>();
        if (optional) {
            flags.add("optional");
        }
        if (multiple) {
            flags.add("multiple");
        }
        boolean isKeyword = type.equals(KEYWORD);
        reply.map(2 + (isKeyword || !parts.isEmpty() ? 1 : 0) + (flags.isEmpty() ? 0 : 1));
        reply.bulk("name").bulk(name.toLowerCase(Locale.ROOT)).bulk("type").bulk(type);
        if (!flags.isEmpty()) {
            CommandDescription.writeStatuses(reply.bulk("flags"), flags);
        }
        if (isKeyword) {
            reply.bulk("token").bulk(name);
        } else if (!parts.isEmpty()) {
            write(reply, parts);
        }
    }

    /** Takes the tokens up to and with the bracket that closes them, if there is one. */
    private static Argument choice(Deque<String> tokens) {
        List<Argument> choices = new ArrayList<>();
        do {
            choices.add(phrase(tokens));
        } while ("|".equals(tokens.poll()));
        return group("oneof", choices);
    }

    private static Argument phrase(Deque<String> tokens) {
        List<Argument> parts = new ArrayList<>();
        while (!tokens.isEmpty() && !"|]>".contains(tokens.element())) {
            String token = tokens.remove();
            switch (token) {
                case "<" -> parts.add(choice(tokens));
                case "[" -> addOptional(parts, choice(tokens));
                case "..." ->
                    parts = new ArrayList<>(List.of(group(SEQUENCE, parts).as(false, true)));
                default ->
                    parts.add(group(
                            "oneof",
                            Arrays.stream(token.split("\\|"))
                                    .map(Argument::word)
                                    .toList()));
            }
        }
        return group(SEQUENCE, parts);
    }

    /** {@code key [key ...]} is one argument that repeats. */
    private static void addOptional(List<Argument> parts, Argument added) {
        List<Argument> repeated = added.as(false, false).inSequence();
        List<Argument> before = parts.subList(Math.max(0, parts.size() - repeated.size()), parts.size());
        boolean repeats = added.multiple && before.equals(repeated);
        if (repeats) {
            before.clear();
        }
        parts.add(added.as(!repeats, added.multiple));
    }

    private static Argument word(String text) {
        boolean isKeyword = text.equals(text.toUpperCase(Locale.ROOT));
        return new Argument(text, isKeyword ? KEYWORD : "string", List.of(), false, false);
    }

    private static Argument group(String type, List<Argument> parts) {
        return parts.size() == 1 ? parts.get(0) : new Argument(parts.get(0).name, type, parts, false, false);
    }

    private Argument as(boolean optional, boolean multiple) {
        return new Argument(name, type, parts, optional, multiple);
    }

    private List<Argument> inSequence() {
        return type.equals(SEQUENCE) ? parts : List.of(this);
    }
}
