package dev.lapse.simulation;

/** A node's settings for its files. */
enum Durability {
    ALWAYS("always"),
    EVERY_SECOND("everysec"),
    NEVER_SYNCED("no"),
    DUMP_ONLY("no");

    final String appendfsync;

    Durability(String appendfsync) {
        this.appendfsync = appendfsync;
    }

    boolean hasLog() {
        return this != DUMP_ONLY;
    }
}
