package dev.lapse.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * The settings that one class declares. A section fills while that class initialises and never changes afterwards. Each
 * has its own run of slots in a {@link Config}, so the order in which classes load does not matter.
 */
final class Section {
    static final int SLOTS = 192;

    private final int firstSlot;
    private final String title;
    private final List<Setting<?>> settings = new ArrayList<>();

    Section(int number, String title) {
        this.firstSlot = number * SLOTS;
        this.title = title;
    }

    /** Declares a setting. {@code names} is its name and then its aliases, with spaces between. */
    <T> Setting<T> add(String names, Syntax<T> syntax, T defaultValue, String description, Trait... traits) {
        Setting<T> setting = new Setting<>(
                firstSlot + Objects.checkIndex(settings.size(), SLOTS),
                List.of(names.split(" ", -1)),
                syntax,
                defaultValue,
                description,
                List.of(traits));
        settings.add(setting);
        return setting;
    }

    String title() {
        return title;
    }

    List<Setting<?>> settings() {
        return Collections.unmodifiableList(settings);
    }
}
