package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One line of a configuration file, or one option of the command line.
 *
 * @param source the file's path, or what stands in for one
 * @param line counted from one; zero on the command line
 */
public record Directive(String source, int line, String name, List<Bytes> arguments) {
    public static final String USER = "user";
    public static final String RENAME_COMMAND = "rename-command";

    static final String COMMAND_LINE = "command line";

    static Directive of(String source, int line, List<Bytes> words) {
        return new Directive(
                source,
                line,
                words.get(0).toString().toLowerCase(Locale.ROOT),
                List.copyOf(words.subList(1, words.size())));
    }

    /** An option's first value may itself begin with two hyphens. Only {@code --save} may stand alone. */
    public static List<Directive> fromOptions(String source, List<String> options) {
        List<List<Bytes>> lines = new ArrayList<>();
        List<Bytes> words = List.of();
        for (String option : options) {
            boolean awaitsValue = words.size() == 1 && !words.get(0).is("SAVE");
            if (option.startsWith("--") && !awaitsValue) {
                words = Words.split(Bytes.of(option.substring(2)));
                if (words == null || words.isEmpty()) {
                    throw new ConfigException(source + ": an option has no name or has unbalanced quotes");
                }
                lines.add(words);
            } else if (words.isEmpty()) {
                String file = source.equals(COMMAND_LINE) ? "[redis.conf] " : "";
                throw new ConfigException(source + ": expected " + file + "[--directive value...]");
            } else {
                words.add(Bytes.of(option));
            }
        }
        List<Directive> directives = new ArrayList<>();
        for (List<Bytes> option : lines) {
            directives.add(of(source, 0, option));
        }
        return directives;
    }

    /** An error that says where this stands. It quotes no argument, since any of them may be a password. */
    public ConfigException refuse(String cause) {
        String shown = safeName();
        return new ConfigException(place(source, line) + (shown.isEmpty() ? "" : shown + ": ") + cause);
    }

    static String place(String source, int line) {
        return source + (line == 0 ? "" : ", line " + line) + ": ";
    }

    /** A stray word may be a password whose line was wrapped, and so may what follows {@code requirepass=}. */
    private String safeName() {
        boolean strayWord = line > 0 && arguments.isEmpty() && Settings.find(name) == null;
        return strayWord ? "" : name.replaceFirst("(?s)[^a-z0-9_.-].*", "...");
    }
}
