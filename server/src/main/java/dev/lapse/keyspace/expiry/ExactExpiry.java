package dev.lapse.keyspace.expiry;

import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.TimeSlice;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.RecordStore;

/** Lapse's own mode: each ghost is removed in deadline order as soon as it is dead. */
public final class ExactExpiry implements Sweeper {
    private static final int REMOVALS_PER_STEP = 32;

    private final Keyspace keyspace;

    public ExactExpiry(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    @Override
    public long sweep(TimeSlice slice) {
        return sweep(keyspace, slice);
    }

    /** On a replica this finds only the keys that were written to it. */
    static long sweep(Keyspace keyspace, TimeSlice slice) {
        boolean localOnly = keyspace.isReplica();
        do {
            Database soonest = keyspace.database(0);
            long soonestDeadline = RecordStore.NEVER;
            for (int index = 0; index < keyspace.databaseCount(); index++) {
                Database database = keyspace.database(index);
                long bound = database.counters().earliestBound(localOnly);
                if (bound < soonestDeadline) {
                    soonest = database;
                    soonestDeadline = bound;
                }
            }
            if (soonestDeadline >= keyspace.now()) {
                return keyspace.nanosUntilPast(soonestDeadline);
            }
            removeSome(keyspace, soonest, localOnly);
        } while (!slice.isOver());
        return 0;
    }

    private static void removeSome(Keyspace keyspace, Database database, boolean localOnly) {
        KeyCounters counters = database.counters();
        for (int removed = 0; removed < REMOVALS_PER_STEP; removed++) {
            int ref = counters.first(localOnly);
            if (counters.earliestBound(localOnly) >= keyspace.now()) {
                return;
            }
            // A second dead key in a row suggests a burst.
            if (removed == 1) {
                database.contents.store.prefetchDueWith(ref, REMOVALS_PER_STEP - 1);
            }
            keyspace.reaper.expire(database, ref);
        }
    }
}
