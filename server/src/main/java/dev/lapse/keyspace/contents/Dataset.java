package dev.lapse.keyspace.contents;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.store.RecordStore;
import dev.lapse.value.Value;
import java.util.List;

/** A full set of databases that is filled out of sight, and then {@linkplain Keyspace#install installed} or dropped. */
public final class Dataset {
    private final List<DatabaseContents> allContents;
    private final List<Bytes> prefixes;

    public Dataset(List<DatabaseContents> allContents, List<Bytes> prefixes) {
        this.allContents = allContents;
        this.prefixes = prefixes;
    }

    public int databaseCount() {
        return allContents.size();
    }

    /** Adds a key, dead or alive. Returns false, and adds nothing, if it is there already. */
    public boolean addString(int database, Bytes key, Bytes value, long deadline, int recency) {
        DatabaseContents contents = allContents.get(database);
        boolean absent = contents.store.find(key) == RecordStore.NONE;
        if (absent) {
            contents.putString(RecordStore.NONE, key, value, Math.max(0, deadline), 0, recency);
        }
        return absent;
    }

    /** As {@link #addString}. It takes the value over. */
    public boolean add(int database, Bytes key, Value value, long deadline, int recency) {
        DatabaseContents contents = allContents.get(database);
        boolean absent = contents.store.find(key) == RecordStore.NONE;
        if (absent) {
            contents.put(RecordStore.NONE, key, value, Math.max(0, deadline), 0, recency);
        }
        return absent;
    }

    /** See {@link RecordStore#prefetch}. It overwrites the hashes. */
    public void prefetch(int database, int[] keyHashes, int count) {
        allContents.get(database).store.prefetch(keyHashes, count, false);
    }

    public long liveKeys(long now) {
        return allContents.stream()
                .mapToLong(contents -> contents.store.counters().stored()
                        - contents.store.counters().dueBefore(now))
                .sum();
    }

    public void discard() {
        allContents.forEach(DatabaseContents::discard);
    }

    /** The prefixes that its keys were counted under as they were added. */
    public List<Bytes> prefixes() {
        return prefixes;
    }

    public List<DatabaseContents> allContents() {
        return allContents;
    }
}
