package dev.lapse.keyspace;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Store;
import dev.lapse.value.Value;
import java.util.List;

/** A full set of databases that is filled out of sight, and then {@linkplain Keyspace#install installed} or dropped. */
public final class Dataset {
    private final List<Shelf> shelves;
    private final List<Bytes> prefixes;

    Dataset(List<Shelf> shelves, List<Bytes> prefixes) {
        this.shelves = shelves;
        this.prefixes = prefixes;
    }

    public int databaseCount() {
        return shelves.size();
    }

    /** Adds a key, dead or alive. Returns false, and adds nothing, if it is there already. */
    public boolean addString(int database, Bytes key, Bytes value, long deadline, int recency) {
        Shelf shelf = shelves.get(database);
        boolean absent = shelf.store.find(key) == Store.NONE;
        if (absent) {
            shelf.putString(Store.NONE, key, value, Math.max(0, deadline), 0, recency);
        }
        return absent;
    }

    /** As {@link #addString}. It takes the value over. */
    public boolean add(int database, Bytes key, Value value, long deadline, int recency) {
        Shelf shelf = shelves.get(database);
        boolean absent = shelf.store.find(key) == Store.NONE;
        if (absent) {
            shelf.put(Store.NONE, key, value, Math.max(0, deadline), 0, recency);
        }
        return absent;
    }

    /** See {@link Store#prefetch}. It overwrites the hashes. */
    public void prefetch(int database, int[] keyHashes, int count) {
        shelves.get(database).store.prefetch(keyHashes, count, false);
    }

    public long liveKeys(long now) {
        return shelves.stream()
                .mapToLong(shelf ->
                        shelf.store.census().stored() - shelf.store.census().dueBefore(now))
                .sum();
    }

    public void discard() {
        shelves.forEach(Shelf::discard);
    }

    /** The prefixes that its keys were counted under as they were added. */
    List<Bytes> prefixes() {
        return prefixes;
    }

    List<Shelf> shelves() {
        return shelves;
    }
}
