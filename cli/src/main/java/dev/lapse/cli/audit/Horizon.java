package dev.lapse.cli.audit;

/** Where a key's deadline lies, in order from the longest dead. */
enum Horizon {
    DEAD_OVER_AN_HOUR("dead for over an hour", -3_600_000),
    DEAD_UP_TO_AN_HOUR("dead for up to an hour", -60_000),
    DEAD_UP_TO_A_MINUTE("dead for up to a minute", -1000),
    DEAD_UP_TO_A_SECOND("dead for up to a second", 0),
    WITHIN_A_MINUTE("expires within a minute", 60_000),
    WITHIN_AN_HOUR("expires within an hour", 3_600_000),
    WITHIN_A_DAY("expires within a day", 86_400_000),
    LATER("expires later", Long.MAX_VALUE),
    NONE("never expires", Long.MAX_VALUE);

    final String label;
    private final long belowMillis;

    Horizon(String label, long belowMillis) {
        this.label = label;
        this.belowMillis = belowMillis;
    }

    static Horizon of(long millisLeft) {
        for (Horizon horizon : values()) {
            if (millisLeft < horizon.belowMillis) {
                return horizon;
            }
        }
        return LATER;
    }

    boolean isDead() {
        return belowMillis <= 0;
    }
}
