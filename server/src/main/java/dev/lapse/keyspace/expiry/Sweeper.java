package dev.lapse.keyspace.expiry;

import dev.lapse.config.ExpiryMode;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.TimeSlice;

/** How a node treats ghosts: everything that {@code expiry-mode} decides. */
public interface ExpiryPolicy {
    /** Whether {@code DBSIZE} and {@code INFO keyspace} count ghosts, and a replica's {@code RANDOMKEY} finds them. */
    boolean countsGhosts();

    /** Whether a replica answers a read with a dead key's value. */
    boolean replicaServesGhosts();

    /** Whether a replica calls its primary's delete of a dead key {@code expired}. */
    boolean replicaAnnouncesExpiry();

    boolean replicaKeepsPrimaryTime();

    /** Removes dead keys until the slice is over, and returns the nanoseconds until there is more to do. */
    long sweep(TimeSlice slice);

    /** Makes the next sweep begin a cycle, if this policy works in cycles. */
    default void hurry() {}

    static ExpiryPolicy of(ExpiryMode mode, Keyspace keyspace) {
        return switch (mode) {
            case EXACT -> new ExactExpiry(keyspace);
            case REDIS_7_4 -> new SampledExpiry(keyspace, 10, false);
            case REDIS_3_0 -> new SampledExpiry(keyspace, 25, true);
        };
    }
}
