package dev.lapse.config;

/** How a node treats keys that are past their deadline and still stored. {@code toString()} is the setting's spelling. */
public enum ExpiryMode {
    EXACT("exact"),
    REDIS_7_4("redis-7.4"),
    REDIS_3_0("redis-3.0");

    private final String spelling;

    ExpiryMode(String spelling) {
        this.spelling = spelling;
    }

    @Override
    public String toString() {
        return spelling;
    }
}
