package dev.lapse.keyspace.contents;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.store.RecordStore;
import dev.lapse.value.Value;
import java.util.List;

/**
 * A full set of databases that is filled out of sight, and then {@linkplain Keyspace#install installed} or dropped.
 *
 * @param prefixes those that its keys were counted under as they were added
 */
public record Dataset(List<DatabaseContents> allContents, List<Bytes> prefixes) {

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
}
