package dev.lapse.keyspace.expiry;

import dev.lapse.config.ExpiryMode;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.TimeSlice;

/** Finds dead keys in the background, in the way that {@code expiry-mode} asks for. */
public interface Sweeper {

    /** Removes dead keys until the slice is over, and returns the nanoseconds until there is more to do. */
    long sweep(TimeSlice slice);

    /** Makes the next sweep begin a cycle, if this sweeper works in cycles. */
    default void hurry() {}

    static Sweeper of(ExpiryMode mode, Keyspace keyspace) {
        return switch (mode) {
            case EXACT -> new ExactExpiry(keyspace);
            case REDIS_7_4 -> new SampledExpiry(keyspace, 10);
            case REDIS_3_0 -> new SampledExpiry(keyspace, 25);
        };
    }
}
