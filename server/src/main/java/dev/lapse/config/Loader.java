package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Applies directives, in order, to a configuration that is being read. */
final class Loader {
    private static final String STANDARD_INPUT = "-";

    private final Config config;
    private final Set<Setting<?>> seen = new HashSet<>();
    private final Deque<Path> openFiles = new ArrayDeque<>();

    private Loader(Config config) {
        this.config = config;
    }

    /** The file comes first, then standard input if a lone hyphen opens or closes the options, then the options. */
    static Config load(List<Directive> first, List<String> arguments, List<Directive> last) {
        Deque<String> rest = new ArrayDeque<>(arguments);
        Path file = rest.isEmpty() || rest.getFirst().startsWith("-")
                ? null
                : Path.of(rest.removeFirst()).toAbsolutePath();
        boolean readsInput = STANDARD_INPUT.equals(rest.peekFirst())
                ? rest.removeFirstOccurrence(STANDARD_INPUT)
                : STANDARD_INPUT.equals(rest.peekLast()) && rest.removeLastOccurrence(STANDARD_INPUT);
        Loader loader = new Loader(new Config(file));
        loader.apply(first);
        try {
            if (file != null) {
                loader.apply(file, ConfigText.read(file));
            }
            if (readsInput) {
                loader.apply(ConfigText.of("standard input", System.in.readAllBytes())
                        .directives());
            }
        } catch (IOException e) {
            throw new ConfigException(cannotOpen(file == null ? STANDARD_INPUT : file, e), e);
        }
        loader.apply(Directive.fromOptions(Directive.COMMAND_LINE, List.copyOf(rest)));
        loader.apply(last);
        return loader.config;
    }

    /** What a server would be given if the file held this text. */
    static Config load(Path file, ConfigText text) {
        Loader loader = new Loader(new Config(file));
        loader.apply(file, text);
        return loader.config;
    }

    private void apply(Path file, ConfigText text) {
        openFiles.push(file);
        apply(text.directives());
        openFiles.pop();
    }

    private void apply(List<Directive> directives) {
        for (Directive directive : directives) {
            int count = directive.arguments().size();
            switch (directive.name()) {
                case "include" -> include(checked(directive, count == 1));
                case Directive.USER -> config.declare(checked(directive, count >= 1));
                case Directive.RENAME_COMMAND -> config.declare(checked(directive, count == 2));
                case "loadmodule" -> throw directive.refuse("Lapse cannot load modules");
                case "sentinel" -> throw directive.refuse("Lapse is not a Sentinel; run this file with redis-sentinel");
                default -> assign(directive);
            }
        }
    }

    private static Directive checked(Directive directive, boolean rightCount) {
        if (!rightCount) {
            throw directive.refuse("wrong number of arguments");
        }
        return directive;
    }

    private void include(Directive directive) {
        String name = directive.arguments().get(0).toString();
        try {
            for (Path file : ConfigFiles.expand(config.get(PersistenceSettings.DIR), name)) {
                name = file.toString();
                for (Path open : openFiles) {
                    if (Files.isSameFile(open, file)) {
                        throw directive.refuse("'" + file + "' includes itself");
                    }
                }
                apply(file, ConfigText.read(file));
            }
        } catch (IOException e) {
            throw directive.refuse(cannotOpen(name, e));
        } catch (InvalidPathException e) {
            throw directive.refuse(e.getReason());
        }
    }

    private static String cannotOpen(Object file, IOException failure) {
        return "can't open config file '" + file + "': " + ConfigFiles.reason(failure);
    }

    private void assign(Directive directive) {
        Setting<?> setting = Settings.find(directive.name());
        if (setting == null) {
            throw directive.refuse("Bad directive or wrong number of arguments");
        }
        try {
            assign(setting, directive.arguments());
        } catch (ConfigException e) {
            throw directive.refuse(e.getMessage());
        }
    }

    private <T> void assign(Setting<T> setting, List<Bytes> arguments) {
        T previous = config.get(setting);
        if (seen.add(setting) && setting.has(Trait.REPEATED)) {
            previous = setting.syntax.parse(List.of(), previous);
        }
        List<Bytes> words = arguments.size() == 1 ? setting.split(arguments.get(0)) : arguments;
        config.set(setting, setting.syntax.parse(words, previous));
    }
}
