package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One line of a configuration file, or one option of the command line.
 *
 * @param origin where it stands, for an error message
 */
public record Directive(String origin, String name, List<Bytes> arguments) {
    private static final String COMMAND_LINE = "command line";

    static Directive of(String origin, List<Bytes> words) {
        return new Directive(origin, words.get(0).toString().toLowerCase(Locale.ROOT), words.subList(1, words.size()));
    }

    /** An option's first value may itself begin with two hyphens. Only {@code --save} may stand alone. */
    static List<Directive> fromOptions(List<String> options) {
        List<List<Bytes>> lines = new ArrayList<>();
        List<Bytes> words = List.of();
        for (String option : options) {
            boolean awaitsValue = words.size() == 1 && !words.get(0).is("SAVE");
            if (option.startsWith("--") && !awaitsValue) {
                words = Words.split(Bytes.of(option.substring(2)));
                if (words == null || words.isEmpty()) {
                    throw new ConfigException(COMMAND_LINE + ": an option has no name or has unbalanced quotes");
                }
                lines.add(words);
            } else if (words.isEmpty()) {
                throw new ConfigException(COMMAND_LINE + ": expected [redis.conf] [--directive value...]");
            } else {
                words.add(Bytes.of(option));
            }
        }
        List<Directive> directives = new ArrayList<>();
        for (List<Bytes> line : lines) {
            directives.add(of(COMMAND_LINE, line));
        }
        return directives;
    }

    /** The arguments are left out: a misspelt directive may be followed by a password. */
    ConfigException refuse(String cause) {
        return new ConfigException(origin + ": " + name + ": " + cause);
    }
}
