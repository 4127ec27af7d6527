package dev.lapse.engine.dispatch;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;

/** A key together with its database, for use in maps. */
record DatabaseKey(Database database, Bytes key) {
    DatabaseKey owned() {
        return new DatabaseKey(database, key.copy());
    }

    /** Not the database's identity hash, so that maps iterate in the same order when a simulation is replayed. */
    @Override
    public int hashCode() {
        return key.hashCode() + database.index();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof DatabaseKey that && database.equals(that.database) && key.equals(that.key);
    }
}
