package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Applies directives, in order, to a configuration that is being read. */
final class Loader {
    private final Config config;
    private final Set<Setting<?>> seen = new HashSet<>();

    Loader(Config config) {
        this.config = config;
    }

    void load(Path file) {
        try {
            int number = 0;
            for (String line : Files.readAllLines(file)) {
                String origin = file + ":" + ++number;
                if (!line.isBlank() && !line.strip().startsWith("#")) {
                    List<Bytes> words = Words.split(Bytes.of(line));
                    if (words == null) {
                        throw new ConfigException(origin + ": Unbalanced quotes in configuration line");
                    }
                    apply(Directive.of(origin, words));
                }
            }
        } catch (IOException e) {
            throw new ConfigException("can't open config file '" + file + "': " + e, e);
        }
    }

    void apply(Directive directive) {
        Setting<?> setting = Settings.directive(directive.name());
        if (setting == null) {
            throw directive.refuse("Bad directive or wrong number of arguments");
        }
        try {
            assign(setting, directive.arguments());
        } catch (ConfigException e) {
            throw directive.refuse(String.valueOf(e.getMessage()));
        }
    }

    private <T> void assign(Setting<T> setting, List<Bytes> arguments) {
        T previous = config.get(setting);
        if (seen.add(setting) && setting.has(Trait.REPEATED)) {
            previous = setting.syntax().parse(List.of(), previous);
        }
        List<Bytes> words = arguments.size() == 1 ? setting.split(arguments.get(0)) : arguments;
        config.set(setting, setting.syntax().parse(words, previous));
    }
}
