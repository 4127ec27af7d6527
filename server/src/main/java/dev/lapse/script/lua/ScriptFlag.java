package dev.lapse.script.lua;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What a script or function declares about itself, in the order in which {@code FUNCTION LIST} shows it. */
public enum ScriptFlag {
    NO_WRITES,
    ALLOW_OOM,
    ALLOW_STALE,
    NO_CLUSTER,
    ALLOW_CROSS_SLOT_KEYS;

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static Optional<ScriptFlag> labelled(String label) {
        return Stream.of(values()).filter(flag -> flag.label().equals(label)).findFirst();
    }
}
