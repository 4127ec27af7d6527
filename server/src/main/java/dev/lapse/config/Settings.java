package dev.lapse.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every setting, by name. */
public final class Settings {
    static final List<Section> SECTIONS = List.of(
            ServerSettings.SECTION,
            ExpirySettings.SECTION,
            PersistenceSettings.SECTION,
            ReplicationSettings.SECTION,
            QuorumSettings.SECTION,
            AccessSettings.SECTION,
            InertSettings.SECTION);

    private static final Map<String, Setting<?>> BY_NAME = index();

    private Settings() {}

    private static Map<String, Setting<?>> index() {
        Map<String, Setting<?>> byName = new HashMap<>();
        for (Setting<?> setting : all()) {
            for (String name : setting.names()) {
                byName.put(name, setting);
            }
        }
        return Map.copyOf(byName);
    }

    public static List<Setting<?>> all() {
        List<Setting<?>> all = new ArrayList<>();
        for (Section section : SECTIONS) {
            all.addAll(section.settings());
        }
        return all;
    }

    /** The setting with this name or alias, in any letter case. */
    public static @Nullable Setting<?> find(String name) {
        return BY_NAME.get(name.toLowerCase(Locale.ROOT));
    }
}
