package dev.lapse.replication.replica;

import dev.lapse.loop.TimeSlice;
import java.io.IOException;

/**
 * One step in the life of a link: {@link Handshake}, then for a full sync {@link Transfer}, perhaps {@link MakingRoom},
 * and {@link Loading}, then {@link Following}.
 */
interface Phase {
    /** Does what it can, and returns the phase that is next, which may be itself. Any exception ends the link. */
    Phase advance(TimeSlice slice) throws IOException;

    /** As {@code ROLE} spells it. */
    String state();

    /** Whether it has more to do without waiting for anything. */
    default boolean isBehind() {
        return false;
    }

    /** Lets go of what it holds when the link ends in this phase. */
    default void abandon() throws IOException {}
}
