package dev.lapse.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The values of one server's settings. Once the server runs, only its thread changes them. */
public final class Config {
    private final Object[] values = new Object[Settings.SECTIONS.size() * Section.SLOTS];
    private final List<Watcher<?>> watchers = new ArrayList<>();
    private @Nullable Path file;

    /** The defaults. */
    public Config() {
        for (Setting<?> setting : Settings.all()) {
            values[setting.slot()] = setting.defaultValue();
        }
    }

    /** Reads {@code [redis.conf] [--directive value...]} as {@code redis-server} does. */
    public static Config fromArguments(List<String> arguments) {
        Config config = new Config();
        Loader loader = new Loader(config);
        boolean hasFile = !arguments.isEmpty() && !arguments.get(0).startsWith("-");
        if (hasFile) {
            config.file = Path.of(arguments.get(0)).toAbsolutePath().normalize();
            loader.load(config.file);
        }
        for (Directive directive : Directive.fromOptions(arguments.subList(hasFile ? 1 : 0, arguments.size()))) {
            loader.apply(directive);
        }
        return config;
    }

    @SuppressWarnings("unchecked") // Only a T is ever stored in the slot of a Setting<T>.
    public <T> T get(Setting<T> setting) {
        return (T) values[setting.slot()];
    }

    /** Changes a setting, unless one of its watchers throws {@link ConfigException}. */
    public <T> void set(Setting<T> setting, T value) {
        T previous = get(setting);
        values[setting.slot()] = value;
        if (!value.equals(previous)) {
            try {
                announce(setting);
            } catch (ConfigException veto) {
                values[setting.slot()] = previous;
                announce(setting);
                throw veto;
            }
        }
    }

    /**
     * Calls the watcher now and after each change. It may throw {@link ConfigException} to refuse a value, and is then
     * called again with the old one.
     */
    public <T> void watch(Setting<T> setting, Consumer<T> watcher) {
        watcher.accept(get(setting));
        watchers.add(new Watcher<>(setting, watcher));
    }

    private void announce(Setting<?> setting) {
        for (Watcher<?> watcher : List.copyOf(watchers)) {
            if (watcher.setting().slot() == setting.slot()) {
                watcher.call(this);
            }
        }
    }

    /** The configuration file that the server was started with. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** Where a file named in a setting is. Redis runs inside {@code dir}, so relative names start there. */
    public Path resolve(String fileName) {
        return get(PersistenceSettings.DIR).resolve(fileName);
    }

    /** The directives that have no effect and are set to something other than their default. */
    public List<String> inertDirectivesInUse() {
        List<String> names = new ArrayList<>();
        for (Setting<?> setting : Settings.all()) {
            if (setting.has(Trait.INERT) && !isDefault(setting)) {
                names.add(setting.name());
            }
        }
        return names;
    }

    boolean isDefault(Setting<?> setting) {
        return setting.defaultValue().equals(get(setting));
    }

    private record Watcher<T>(Setting<T> setting, Consumer<T> action) {
        void call(Config config) {
            action.accept(config.get(setting));
        }
    }
}
