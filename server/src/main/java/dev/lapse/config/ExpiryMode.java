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

    /** Whether {@code DBSIZE} and {@code INFO keyspace} count ghosts, and a replica's {@code RANDOMKEY} finds them. */
    public boolean countsGhosts() {
        return this != EXACT;
    }

    /** Whether a replica answers a read with a dead key's value. */
    public boolean replicaServesGhosts() {
        return this == REDIS_3_0;
    }

    /** Whether a replica calls its primary's delete of a dead key {@code expired}. */
    public boolean replicaAnnouncesExpiry() {
        return this == EXACT;
    }

    public boolean replicaKeepsPrimaryTime() {
        return this == EXACT;
    }

    @Override
    public String toString() {
        return spelling;
    }
}
