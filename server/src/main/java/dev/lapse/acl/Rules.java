package dev.lapse.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ConfigException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The text of rules. A rule is held one character to a byte, since patterns and passwords may be binary. */
final class Rules {
    private static final String REDACTED = "(redacted)";
    private static final Pattern PLAINLY_A_RULE = Pattern.compile("(?is)([+~%&(-]|all|reset|db=).*");

    private Rules() {}

    static ConfigException syntaxError() {
        return new ConfigException("Syntax error");
    }

    static String text(Bytes word) {
        return new String(word.array(), word.offset(), word.length(), ISO_8859_1);
    }

    static Bytes bytes(String text) {
        return Bytes.wrap(text.getBytes(ISO_8859_1));
    }

    /** The only case-insensitive parts of rules are ASCII, and the other bytes must stay as they are. */
    static String lowerCase(String text) {
        StringBuilder lower = new StringBuilder(text.length());
        text.chars().forEach(letter -> lower.append((char) (letter < 0x80 ? Character.toLowerCase(letter) : letter)));
        return lower.toString();
    }

    /** Whether the text would come back from a file as one word. */
    static boolean isOneWord(String text) {
        return !text.isEmpty() && text.chars().noneMatch(letter -> " \t\n\013\f\r\0".indexOf(letter) >= 0);
    }

    /** A selector may arrive as several words, from one that opens a parenthesis to one that closes it. */
    static List<String> joinSelectors(List<Bytes> words) {
        List<String> rules = new ArrayList<>();
        for (Iterator<Bytes> rest = words.iterator(); rest.hasNext(); ) {
            String first = text(rest.next());
            StringBuilder rule = new StringBuilder(first);
            while (first.startsWith("(") && rule.charAt(rule.length() - 1) != ')') {
                if (!rest.hasNext()) {
                    throw new ConfigException("Unmatched parenthesis in acl selector starting at '("
                            + redactWords(first.substring(1)) + "'.");
                }
                rule.append(' ').append(text(rest.next()));
            }
            rules.add(rule.toString());
        }
        return rules;
    }

    static boolean isSelector(String rule) {
        return rule.startsWith("(") && rule.endsWith(")");
    }

    /**
     * What an error may show of a rule: all but a password. A password in the clear may hold a space, so the rule after one
     * is shown only if it is plainly a rule.
     */
    static String redact(String rule, String previous) {
        if (previous.matches("(?s)[><].*") && !PLAINLY_A_RULE.matcher(rule).matches()) {
            return REDACTED;
        }
        return isSelector(rule) ? "(" + redactWords(rule.substring(1, rule.length() - 1)) + ")" : redactWords(rule);
    }

    private static String redactWords(String text) {
        StringJoiner shown = new StringJoiner(" ");
        for (String word : text.split("\\s", -1)) {
            // The mark may come after a stray quote or a mistyped keyword, and nothing after it is safe.
            if (word.matches("(?s)([^+~%&-].*)?[><#!].*")) {
                return shown.add(REDACTED).toString();
            }
            shown.add(bytes(word).toString());
        }
        return shown.toString();
    }
}
