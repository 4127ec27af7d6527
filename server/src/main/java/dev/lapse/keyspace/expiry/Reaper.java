package dev.lapse.keyspace.expiry;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.config.ExpirySettings;
import dev.lapse.journal.Journal;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.DatabaseContents;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.contents.PerishableKeys;
import dev.lapse.loop.TimeSlice;
import dev.lapse.store.Scratch;
import dev.lapse.value.Deadlines;
import dev.lapse.value.hash.HashValue;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out the removals that no client asked for, and tells the log, the replicas and the subscribers. */
public final class Reaper {
    private static final int FIELDS_PER_EFFECT = 256;

    private final Keyspace keyspace;
    private final Scratch keyScratch = new Scratch();
    private @Nullable Consumer<Entry> beforeExpiry;

    public Reaper(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    public void beforeExpiry(@Nullable Consumer<Entry> hook) {
        beforeExpiry = hook;
    }

    public void expire(Database database, int ref) {
        expire(database, ref, database.contents.store.key(ref, keyScratch));
    }

    void expire(Database database, int ref, Bytes key) {
        Journal journal = keyspace.journal();
        journal.beginUnit();
        try {
            if (beforeExpiry != null && !keyspace.isReplica()) {
                beforeExpiry.accept(database.entry(ref));
            }
            boolean lazy = keyspace.config.get(ExpirySettings.LAZYFREE_LAZY_EXPIRE);
            removeDead(database, ref, key);
            journal.removalIn(database.index()).add(lazy ? "UNLINK" : "DEL").add(key);
        } finally {
            journal.endUnit();
        }
    }

    /** Removes, counts and announces a dead key, whoever decided that it goes. */
    public void removeDead(Database database, int ref, Bytes key) {
        long deadline = database.contents.store.deadline(ref);
        boolean outlivedItsFields = database.contents.ownDeadline(ref, key) != deadline;
        if (outlivedItsFields) {
            keyspace.stats().expiredFields += ((HashValue) database.contents.value(ref)).storedSize();
        }
        database.remove(ref, key);
        keyspace.stats().expiryLagMillis.recordValue(Math.max(0, keyspace.now() - deadline));
        if (outlivedItsFields) {
            database.announce(EventClass.HASH, "hexpired", key);
            database.announce(EventClass.GENERIC, "del", key);
        } else {
            keyspace.stats().expiredKeys++;
            database.announce(EventClass.EXPIRED, "expired", key);
        }
    }

    /** Removes some of the dead fields of a key that is itself alive, and returns its new ref. */
    int expireFields(Database database, int ref, Bytes key) {
        return expireFields(database, ref, key, value -> value.removeBefore(keyspace.now(), FIELDS_PER_EFFECT));
    }

    /** The same for the dead fields that have one of these names. There may be none. */
    int expireFields(Database database, int ref, Bytes key, List<Bytes> names) {
        return expireFields(database, ref, key, value -> value.removeBefore(keyspace.now(), names));
    }

    private int expireFields(Database database, int ref, Bytes key, Function<HashValue, List<Bytes>> removal) {
        DatabaseContents contents = database.contents;
        Journal journal = keyspace.journal();
        journal.beginUnit();
        try {
            contents.beforeWrite(ref, key);
            HashValue value = (HashValue) contents.value(ref);
            List<Bytes> fields = removal.apply(value);
            if (fields.isEmpty()) {
                return ref;
            }
            journal.removalIn(database.index()).add("HDEL").add(key).addAll(fields);
            keyspace.stats().expiredFields += fields.size();
            int saved = database.rewrite(ref, key, value);
            database.announce(EventClass.HASH, "hexpired", key);
            return saved;
        } finally {
            journal.endUnit();
        }
    }

    /** Fields go in deadline order in every mode, as they do in Redis. Returns the nanoseconds until the next. */
    public long sweepFields(TimeSlice slice) {
        long soonest = Deadlines.NEVER;
        for (int index = 0; index < keyspace.databaseCount(); index++) {
            Database database = keyspace.database(index);
            PerishableKeys perishables = database.contents.perishables;
            PerishableKeys.Item first = perishables.first(keyspace.isReplica());
            while (first != null && first.firstFieldDeadline() < keyspace.now()) {
                expireSomeOf(database, first.key());
                if (slice.isOver()) {
                    return 0;
                }
                first = perishables.first(keyspace.isReplica());
            }
            soonest = first == null ? soonest : Math.min(soonest, first.firstFieldDeadline());
        }
        return keyspace.nanosUntilPast(soonest);
    }

    /** For a hash that has dead fields. */
    public void expireSomeOf(Database database, Bytes key) {
        int ref = database.contents.store.find(key);
        if (database.isDead(ref)) {
            expire(database, ref, key);
        } else {
            expireFields(database, ref, key);
        }
    }

    public void evict(Database database, int ref) {
        Bytes key = database.contents.store.key(ref, keyScratch);
        Journal journal = keyspace.journal();
        journal.beginUnit();
        try {
            boolean lazy = keyspace.config.get(ExpirySettings.LAZYFREE_LAZY_EVICTION);
            database.remove(ref, key);
            journal.removalIn(database.index()).add(lazy ? "UNLINK" : "DEL").add(key);
            keyspace.noteOwnChange();
            keyspace.stats().evictedKeys++;
            database.announce(EventClass.EVICTED, "evicted", key);
        } finally {
            journal.endUnit();
        }
    }
}
