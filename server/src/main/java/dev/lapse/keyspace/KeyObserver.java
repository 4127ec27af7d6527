package dev.lapse.keyspace;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import java.util.List;

/** Hears of changes on behalf of the clients: those that watch, wait, cache or subscribe. It changes no data. */
public interface KeyObserver {
    /** The key was written or removed. */
    default void changed(Database database, Bytes key) {}

    /** All keys of these databases were flushed, swapped or loaded. */
    default void replaced(List<Database> databases) {}

    /** A keyspace notification of a class that is switched on. */
    default void happened(Database database, String event, Bytes key) {}

    /** Whether anyone could hear a notification of this class. */
    default boolean wants(EventClass eventClass) {
        return false;
    }
}
