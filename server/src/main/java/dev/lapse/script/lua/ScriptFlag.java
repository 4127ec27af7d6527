package dev.lapse.script.lua;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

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

    public static @Nullable ScriptFlag labelled(String label) {
        for (ScriptFlag flag : values()) {
            if (flag.label().equals(label)) {
                return flag;
            }
        }
        return null;
    }
}
