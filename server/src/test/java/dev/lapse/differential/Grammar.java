package dev.lapse.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes random words from the rules in {@code commands.grammar}. A rule is a {@code <name>} and, indented under it, its
 * alternatives, one a line or between bars.
 *
 * <pre>
 * {a | b}   a or b          [a | b]   a, b or nothing      a...     one to four of a
 * 1..9      a number        x*70      70 times x           'a b'    one word, as it stands
 * </pre>
 */
final class Grammar {
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|[\\[\\]{}|]|\\.{3}|(?:(?!\\.{3})[^\\s\\[\\]{}|])+");
    private static final Pattern RANGE = Pattern.compile("(-?\\d+)\\.\\.(-?\\d+)");
    private static final Pattern REPEATED = Pattern.compile("(\\w)\\*(\\d+)");

    private interface Phrase {
        void addTo(List<String> words);
    }

    private final Map<String, List<Phrase>> rules = new HashMap<>();
    private final RandomGenerator random;

    Grammar(RandomGenerator random) throws IOException {
        this.random = random;
        List<Phrase> rule = null;
        try (InputStream file = Grammar.class.getResourceAsStream("commands.grammar")) {
            for (String line : new String(file.readAllBytes(), UTF_8).lines().toList()) {
                if (line.startsWith("<")) {
                    rule = rules.computeIfAbsent(line, name -> new ArrayList<>());
                } else if (line.startsWith(" ")) {
                    rule.addAll(alternatives(new ArrayDeque<>(TOKEN.matcher(line)
                            .results()
                            .map(MatchResult::group)
                            .toList())));
                }
            }
        }
    }

    List<String> expand(String rule) {
        List<String> words = new ArrayList<>();
        oneOf(rules.get(rule)).addTo(words);
        return words;
    }

    /** Takes the tokens up to and with the bracket that closes them, if there is one. */
    private List<Phrase> alternatives(Deque<String> tokens) {
        List<Phrase> alternatives = new ArrayList<>();
        do {
            alternatives.add(sequence(tokens));
        } while ("|".equals(tokens.poll()));
        return alternatives;
    }

    private Phrase sequence(Deque<String> tokens) {
        List<Phrase> parts = new ArrayList<>();
        while (!tokens.isEmpty() && !List.of("|", "]", "}").contains(tokens.peek())) {
            String token = tokens.pop();
            parts.add(
                    switch (token) {
                        case "{" -> oneOf(alternatives(tokens));
                        case "[" -> times(0, 1, oneOf(alternatives(tokens)));
                        case "..." -> times(1, 4, parts.remove(parts.size() - 1));
                        default -> word(token);
                    });
        }
        return words -> parts.forEach(part -> part.addTo(words));
    }

    private Phrase word(String token) {
        if (token.startsWith("<")) {
            return words -> words.addAll(expand(token));
        }
        Matcher range = RANGE.matcher(token);
        if (range.matches()) {
            long least = Long.parseLong(range.group(1));
            long most = Long.parseLong(range.group(2));
            return words -> words.add(String.valueOf(random.nextLong(least, most + 1)));
        }
        Matcher repeated = REPEATED.matcher(token);
        String text = repeated.matches()
                ? repeated.group(1).repeat(Integer.parseInt(repeated.group(2)))
                : token.replace("'", "");
        return words -> words.add(text);
    }

    private Phrase oneOf(List<Phrase> choices) {
        return words -> choices.get(random.nextInt(choices.size())).addTo(words);
    }

    private Phrase times(int least, int most, Phrase phrase) {
        return words -> {
            for (int left = random.nextInt(least, most + 1); left > 0; left--) {
                phrase.addTo(words);
            }
        };
    }
}
