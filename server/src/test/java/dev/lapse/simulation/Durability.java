package dev.lapse.simulation;

import java.util.List;

/** A node's settings for its files. */
enum Durability {
    ALWAYS("always"),
    EVERY_SECOND("everysec"),
    NEVER_SYNCED("no"),
    DUMP_ONLY("no");

    private final String appendfsync;

    Durability(String appendfsync) {
        this.appendfsync = appendfsync;
    }

    List<String> directives() {
        return List.of("--appendonly", hasLog() ? "yes" : "no", "--appendfsync", appendfsync);
    }

    boolean hasLog() {
        return this != DUMP_ONLY;
    }
}
