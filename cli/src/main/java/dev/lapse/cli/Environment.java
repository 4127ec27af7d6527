package dev.lapse.cli;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.Directive;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The variables through which images of Redis are configured. An empty one counts as not set. */
record Environment(Map<String, String> variables) {
    static final Environment NONE = new Environment(Map.of());

    private static final String PASSWORD = "REDIS_PASSWORD";
    private static final String ARGUMENTS = "REDIS_ARGS";
    private static final String BIND = "LAPSE_BIND";

    String password() {
        return get(PASSWORD);
    }

    /** REDIS_ARGS has the last word. The other two are defaults, but a password that does not hold stops the start. */
    Config configure(List<String> arguments) {
        List<Directive> defaults = new ArrayList<>(directive(BIND, "--bind"));
        defaults.addAll(directive(PASSWORD, "--requirepass"));
        Config config = Config.fromArguments(defaults, arguments, Directive.fromOptions(ARGUMENTS, options()));
        if (!password().isEmpty() && !DefaultUser.needs(password(), config)) {
            throw new ConfigException(PASSWORD + " is set, but requirepass or a declaration of the default user says"
                    + " otherwise. Remove one of them");
        }
        return config;
    }

    private List<Directive> directive(String variable, String option) {
        return get(variable).isEmpty() ? List.of() : Directive.fromOptions(variable, List.of(option, get(variable)));
    }

    List<String> options() {
        List<Bytes> words = Words.split(Bytes.of(get(ARGUMENTS)));
        if (words == null) {
            throw new ConfigException(ARGUMENTS + ": a quote is not closed");
        }
        return words.stream().map(Bytes::toString).toList();
    }

    /** The names of those that are set, for the log. */
    List<String> inUse() {
        return Stream.of(BIND, PASSWORD, ARGUMENTS)
                .filter(name -> !get(name).isEmpty())
                .toList();
    }

    private String get(String name) {
        return variables.getOrDefault(name, "");
    }
}
