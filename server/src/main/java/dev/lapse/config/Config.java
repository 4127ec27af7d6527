package dev.lapse.config;

import dev.lapse.bytes.Bytes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The values of one server's settings. Once the server runs, only its thread changes them. */
public final class Config {
    private final Object[] values = new Object[Settings.SECTIONS.size() * Section.SLOTS];
    private final List<Watcher<?>> watchers = new ArrayList<>();
    private final List<Watcher<?>> followers = new ArrayList<>();
    private final List<Directive> declarations = new ArrayList<>();
    private final @Nullable Path file;

    /** The defaults. */
    public Config() {
        this(null);
    }

    Config(@Nullable Path file) {
        this.file = file;
        for (Setting<?> setting : Settings.all()) {
            values[setting.slot] = setting.defaultValue();
        }
    }

    /** Reads {@code [redis.conf] [--directive value...]} as {@code redis-server} does. */
    public static Config fromArguments(List<String> arguments) {
        return fromArguments(List.of(), arguments, List.of());
    }

    /** The same, with directives that go before the file and after the options. */
    public static Config fromArguments(List<Directive> first, List<String> arguments, List<Directive> last) {
        return Loader.load(first, arguments, last);
    }

    @SuppressWarnings("unchecked") // Only a T is ever stored in the slot of a Setting<T>.
    public <T> T get(Setting<T> setting) {
        return (T) values[setting.slot];
    }

    /** Changes a setting, unless one of its watchers throws {@link ConfigException}. */
    public <T> void set(Setting<T> setting, T value) {
        Veto veto = commit(Map.of(setting, value));
        if (veto != null) {
            throw veto.cause();
        }
    }

    /**
     * Makes all the changes or none, as {@code CONFIG SET} does. Watchers run after every value is in place, so a
     * certificate and its key can change together.
     */
    public void setAll(Map<Setting<?>, Bytes> texts) {
        Map<Setting<?>, Object> parsed = new LinkedHashMap<>();
        texts.forEach((setting, text) -> parsed.put(setting, parse(setting, text)));
        Veto veto = commit(parsed);
        if (veto != null) {
            throw veto.blame();
        }
    }

    private <T> T parse(Setting<T> setting, Bytes text) {
        try {
            return setting.parse(text, get(setting));
        } catch (ConfigException e) {
            throw new Veto(setting, e).blame();
        }
    }

    private @Nullable Veto commit(Map<Setting<?>, Object> changes) {
        Map<Setting<?>, Object> previous = new LinkedHashMap<>();
        for (Map.Entry<Setting<?>, Object> change : changes.entrySet()) {
            Setting<?> setting = change.getKey();
            if (setting.has(Trait.REAPPLIED) || !change.getValue().equals(get(setting))) {
                previous.put(setting, get(setting));
                values[setting.slot] = change.getValue();
            }
        }
        List<Watcher<?>> told = new ArrayList<>();
        for (Watcher<?> watcher : List.copyOf(watchers)) {
            if (previous.containsKey(watcher.setting())) {
                told.add(watcher);
                try {
                    watcher.call(this);
                } catch (ConfigException e) {
                    rollBack(previous, told, e);
                    return new Veto(watcher.setting(), e);
                }
            }
        }
        for (Watcher<?> follower : followers) {
            if (previous.containsKey(follower.setting())) {
                follower.call(this);
            }
        }
        return null;
    }

    private void rollBack(Map<Setting<?>, Object> previous, List<Watcher<?>> told, ConfigException veto) {
        previous.forEach((setting, value) -> values[setting.slot] = value);
        for (Watcher<?> watcher : told) {
            try {
                watcher.call(this);
            } catch (ConfigException e) {
                LoggerFactory.getLogger(Config.class)
                        .warn(
                                "Could not restore {} after another change was refused ({}): {}",
                                watcher.setting(),
                                veto.getMessage(),
                                e.getMessage());
            }
        }
    }

    /**
     * Calls the watcher now and after each change. It may throw {@link ConfigException} to refuse a value, and is then
     * called again with the old one.
     */
    public <T> void watch(Setting<T> setting, Consumer<T> watcher) {
        watcher.accept(get(setting));
        beforeChange(setting, watcher);
    }

    /** As {@link #watch}, without the call now. */
    public <T> void beforeChange(Setting<T> setting, Consumer<T> watcher) {
        watchers.add(new Watcher<>(setting, watcher));
    }

    /** For an action that cannot be undone: calls it after each change that no watcher has refused. */
    public <T> void afterChange(Setting<T> setting, Consumer<T> action) {
        followers.add(new Watcher<>(setting, action));
    }

    /** The value as {@code CONFIG GET} shows it. */
    public <T> Bytes text(Setting<T> setting) {
        return setting.format(get(setting));
    }

    /** The configuration file that the server was started with. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** Where a file named in a setting is. Redis runs inside {@code dir}, so relative names start there. */
    public Path resolve(String fileName) {
        return get(PersistenceSettings.DIR).resolve(fileName);
    }

    /** The {@link Directive#USER} or {@link Directive#RENAME_COMMAND} lines, which only the command table can judge. */
    public List<Directive> declarations(String name) {
        return declarations.stream().filter(line -> line.name().equals(name)).toList();
    }

    void declare(Directive directive) {
        declarations.add(directive);
    }

    /** The directives that have no effect and are set to something other than their default. */
    public List<String> inertDirectivesInUse() {
        List<String> names = new ArrayList<>();
        for (Setting<?> setting : InertSettings.SECTION.settings()) {
            if (!setting.defaultValue().equals(get(setting))) {
                names.add(setting.name());
            }
        }
        return names;
    }

    private record Watcher<T>(Setting<T> setting, Consumer<T> action) {
        void call(Config config) {
            action.accept(config.get(setting));
        }
    }

    private record Veto(Setting<?> setting, ConfigException cause) {
        ConfigException blame() {
            return ConfigException.setFailed(setting.name(), cause.getMessage());
        }
    }
}
