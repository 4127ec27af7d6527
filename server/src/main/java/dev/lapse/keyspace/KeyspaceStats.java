package dev.lapse.keyspace;

import org.HdrHistogram.Histogram;

/** What {@code INFO} reports of lookups and removals, since the start or the last reset. */
public final class KeyspaceStats {
    public long hits;
    public long misses;
    public long expiredKeys;
    public long expiredFields;
    public long evictedKeys;

    /** Milliseconds from a key's deadline to its removal. */
    public final Histogram expiryLagMillis = new Histogram(2);

    public void reset() {
        hits = 0;
        misses = 0;
        expiredKeys = 0;
        expiredFields = 0;
        evictedKeys = 0;
        expiryLagMillis.reset();
    }
}
