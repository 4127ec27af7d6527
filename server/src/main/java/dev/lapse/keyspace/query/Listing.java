package dev.lapse.keyspace.query;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Annex;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.store.RecordStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a database's keys without being told their names. */
public final class Listing {
    private static final int RANDOM_TRIES = 100;

    private final Keyspace keyspace;
    private final Database database;
    private final RecordStore<?> store;

    public Listing(Keyspace keyspace, Database database) {
        this.keyspace = keyspace;
        this.database = database;
        this.store = database.contents.store;
    }

    /**
     * Looks at about {@code count} keys and visits the live ones. A walk starts and ends with cursor 0, and meets every
     * key that lives throughout exactly once. The visitor must not use the database.
     */
    public long scan(long cursor, int count, Consumer<Entry> visitor) {
        return scan(cursor, count, keyspace.gate.listingRemovesGhosts(), visitor);
    }

    /** As {@link #scan}, for an observer: it leaves ghosts where they are in every expiry mode. */
    public long peek(long cursor, int count, Consumer<Entry> visitor) {
        return scan(cursor, count, false, visitor);
    }

    /** A live key, for an observer, until the database is next used. It removes nothing and counts as nothing. */
    public @Nullable Entry peek(Bytes key) {
        int ref = database.locate(key);
        return ref == RecordStore.NONE || database.isDead(ref) ? null : database.entry(ref);
    }

    /** Where a walk meets the key. One that starts from a higher cursor does not. */
    static long cursorOf(Bytes key) {
        return Integer.toUnsignedLong(key.hashCode()) >>> 1;
    }

    private long scan(long cursor, int count, boolean removesGhosts, Consumer<Entry> visitor) {
        // Some clients keep a cursor in an int. The store's are even, so half of one says as much.
        long from = (cursor << 1) & (RecordStore.END - 1);
        Annex annex = database.annex;
        long next =
                annex == null ? scanStore(from, count, removesGhosts, visitor) : scanWith(annex, from, count, visitor);
        return (next & (RecordStore.END - 1)) >>> 1;
    }

    /** The two stores have the same order, so a step ends where the first of theirs does. */
    private long scanWith(Annex annex, long from, int count, Consumer<Entry> visitor) {
        IntStream.Builder annexed = IntStream.builder();
        long annexEnd = annex.contents.store.scan(from, count, annexed);
        long end = Math.min(annexEnd, scanStore(from, count, false, before(annexEnd, visitor)));
        Entry entry = new Entry(annex.contents, database.index());
        annexed.build()
                .filter(ref -> !annex.isDead(ref, keyspace.now()))
                .forEach(ref -> before(end, visitor).accept(entry.at(ref)));
        return end;
    }

    private static Consumer<Entry> before(long end, Consumer<Entry> visitor) {
        return entry -> {
            if (Integer.toUnsignedLong(entry.key().hashCode()) < end) {
                visitor.accept(entry);
            }
        };
    }

    private long scanStore(long from, int count, boolean removesGhosts, Consumer<Entry> visitor) {
        List<Bytes> ghosts = new ArrayList<>();
        int[] seen = {0};
        IntConsumer look = ref -> {
            seen[0]++;
            if (!database.isDead(ref)) {
                visitor.accept(database.entry(ref));
            } else if (removesGhosts) {
                ghosts.add(store.key(ref).copy());
            }
        };
        long next = from;
        do {
            next = store.scan(next, count - seen[0], look);
        } while (next < RecordStore.END && seen[0] < count);
        for (Bytes ghost : ghosts) {
            keyspace.gate.find(database, ghost, false);
            endRemoval();
        }
        return next;
    }

    /** Visits every live key. The visitor must not use the database. */
    public void forEach(Consumer<Entry> visitor) {
        walk(false, visitor);
    }

    /** Visits every stored key, ghosts included. The visitor must not use the database. */
    public void forEachStored(Consumer<Entry> visitor) {
        walk(true, visitor);
    }

    /** As {@link #peek(Bytes)}, for a key that is stored, dead or alive. */
    public @Nullable Entry stored(Bytes key) {
        int ref = database.locate(key);
        return ref == RecordStore.NONE ? null : database.entry(ref);
    }

    /** Copies of the stored keys that pass the test, ghosts included: for what the primary or the log deletes. */
    public List<Bytes> storedKeys(Predicate<Bytes> wanted) {
        List<Bytes> keys = new ArrayList<>();
        forEachStored(entry -> {
            if (wanted.test(entry.key())) {
                keys.add(entry.key().copy());
            }
        });
        return keys;
    }

    public @Nullable Bytes randomKey() {
        Annex annex = database.annex;
        int annexed = annex == null ? RecordStore.NONE : randomIn(annex);
        if (annex != null && annexed != RecordStore.NONE) {
            return annex.contents.store.key(annexed);
        }
        boolean showsGhosts = keyspace.isReplica() && keyspace.mode().countsGhosts();
        int ref = RecordStore.NONE;
        for (int tries = 0; tries < RANDOM_TRIES; tries++) {
            ref = store.random(keyspace.random);
            if (ref == RecordStore.NONE) {
                return null;
            }
            if (!database.isDead(ref)) {
                return store.key(ref);
            }
            if (keyspace.gate.listingRemovesGhosts()) {
                keyspace.reaper.expire(database, ref);
                endRemoval();
            }
        }
        ref = showsGhosts ? ref : store.counters().randomLive(keyspace.now(), keyspace.random);
        return ref == RecordStore.NONE ? null : store.key(ref);
    }

    /** A live key as often as the annex's share of them says, and otherwise {@code NONE}. */
    private int randomIn(Annex annex) {
        long live = database.counts().live();
        long inStore = store.counters().stored() - store.counters().dueBefore(keyspace.now());
        return live == 0 || keyspace.random.nextLong(live) < inStore
                ? RecordStore.NONE
                : annex.contents.store.counters().randomLive(keyspace.now() - annex.shiftMillis(), keyspace.random);
    }

    /** Keys that are leaving stay gathered, or frequent walks would keep a move from ending. Those that arrive are merged. */
    private void walk(boolean withGhosts, Consumer<Entry> visitor) {
        Annex annex = database.annex;
        if (annex != null && annex.isGathering()) {
            RecordStore<?> annexed = annex.contents.store;
            Entry entry = new Entry(annex.contents, database.index());
            for (int ref = annexed.nextRecord(RecordStore.NONE);
                    ref != RecordStore.NONE;
                    ref = annexed.nextRecord(ref)) {
                if (withGhosts || !annex.isDead(ref, keyspace.now())) {
                    visitor.accept(entry.at(ref));
                }
            }
        } else if (annex != null) {
            annex.mergeAll();
        }
        for (int ref = store.nextRecord(RecordStore.NONE); ref != RecordStore.NONE; ref = store.nextRecord(ref)) {
            if (withGhosts || !database.isDead(ref)) {
                visitor.accept(database.entry(ref));
            }
        }
    }

    /** Keys that a listing happens on have nothing to do with each other, so their deletes are no transaction. */
    private void endRemoval() {
        keyspace.journal().splitUnit();
    }
}
