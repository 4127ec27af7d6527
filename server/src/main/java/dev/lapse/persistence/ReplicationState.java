package dev.lapse.persistence;

import org.jspecify.annotations.Nullable;

/** What persistence needs of replication. The defaults are those of a server that has none. */
public interface ReplicationState {

    /**
     * The point that the data is exactly the result of, or null if there is none to resume from. It is asked between
     * commands, and on a replica in every turn that writes. Inside a transaction of the primary's, it is the point
     * before the {@code MULTI}.
     */
    default @Nullable ReplicationPosition position() {
        return null;
    }

    /**
     * Called once, when start-up has loaded the data and before any dead key is removed. A primary must take the
     * position as its former history and go on under a new id: its stream may have gone further than its files.
     */
    default void loaded(@Nullable ReplicationPosition position) {}

    /** Asks the replicas to acknowledge now. */
    default void requestAcknowledgements() {}

    /** Whether every connected replica has acknowledged every write. */
    default boolean replicasHaveCaughtUp() {
        return true;
    }
}
