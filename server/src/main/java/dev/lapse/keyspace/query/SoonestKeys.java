package dev.lapse.keyspace.query;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.RecordStore;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds, a short step at a time, the live keys under counted prefixes that die first. It changes nothing, and the
 * database may change between steps.
 *
 * <p>It follows the deadline index, so the cost depends on how many keys are wanted and not on how many there are. The
 * index cannot be left and re-entered in the middle of a millisecond, and does not have the keys without a deadline. So
 * from a crowded millisecond on, and for those keys, one pass over the table finds the rest.
 */
public final class SoonestKeys {
    private static final int KEYS_PER_STEP = 256;

    /** @param tieBreak where the pass over the table meets the key, which lets that pass end early */
    private record Place(long deadline, long tieBreak, Bytes key) {}

    private static final Comparator<Place> ORDER = Comparator.comparingLong(Place::deadline)
            .thenComparingLong(Place::tieBreak)
            .thenComparing(Place::key);

    /**
     * Which keys are wanted.
     *
     * @param prefixes some of the counted ones, by their positions in {@code counted-prefixes}
     * @param dueBefore {@link Database#NEVER} takes in the keys without a deadline, which come last
     */
    public record Scope(Map<Integer, Bytes> prefixes, long dueBefore) {
        public boolean holds(Entry entry) {
            if (dueBefore != Database.NEVER && entry.effectiveDeadline() >= dueBefore) {
                return false;
            }
            Bytes key = entry.key();
            for (Bytes prefix : prefixes.values()) {
                if (key.startsWith(prefix)) {
                    return true;
                }
            }
            return false;
        }
    }

    private final Keyspace keyspace;
    private final Database database;
    private final Scope scope;
    private final int most;
    private final Predicate<Entry> filter;
    private final TreeSet<Place> soonest = new TreeSet<>(ORDER);
    private final Map<Bytes, Place> places = new HashMap<>();

    /** Every key with an earlier deadline has been seen. */
    private long frontier;

    private boolean inTable;
    private long cursor;

    /** The filter must not use the database, and {@code counted-prefixes} must not change until the last step. */
    public SoonestKeys(Keyspace keyspace, Database database, Scope scope, int most, Predicate<Entry> filter) {
        this.keyspace = keyspace;
        this.database = database;
        this.scope = scope;
        this.most = most;
        this.filter = filter;
    }

    /** Returns whether that was the last. */
    public boolean step() {
        frontier = Math.max(frontier, keyspace.now());
        inTable |= database.counters().isRecounting() || database.annex != null;
        return inTable ? stepInTable() : stepInIndex();
    }

    /** The keys that were found, soonest first. */
    public Stream<Bytes> keys() {
        return soonest.stream().map(Place::key);
    }

    public int count() {
        return soonest.size();
    }

    private boolean stepInIndex() {
        KeyCounters counters = database.counters();
        List<Integer> positions = List.copyOf(scope.prefixes().keySet());
        long from = frontier;
        frontier = counters.visitUnderPrefixes(positions, from, KEYS_PER_STEP, ref -> consider(database.entry(ref)));
        if (isFull() && soonest.last().deadline() < frontier) {
            return true;
        }
        if (frontier < scope.dueBefore()) {
            inTable = frontier == from;
            return false;
        }
        inTable = scope.dueBefore() == RecordStore.NEVER
                && positions.stream().anyMatch(position -> counters.liveUnderPrefix(position, RecordStore.NEVER) > 0);
        return !inTable;
    }

    private boolean stepInTable() {
        cursor = database.listing().peek(cursor, KEYS_PER_STEP, entry -> {
            if (entry.effectiveDeadline() >= frontier) {
                consider(entry);
            }
        });
        return cursor == 0 || (isFull() && soonest.last().deadline() <= frontier);
    }

    private void consider(Entry entry) {
        long deadline = entry.effectiveDeadline();
        if ((isFull() && deadline > soonest.last().deadline()) || !scope.holds(entry) || !filter.test(entry)) {
            return;
        }
        Bytes key = entry.key().copy();
        Place place = new Place(deadline, inTable ? Listing.cursorOf(key) : 0, key);
        Place beforeRenewal = places.put(key, place);
        if (beforeRenewal != null) {
            soonest.remove(beforeRenewal);
        }
        soonest.add(place);
        if (soonest.size() > most) {
            Place last = soonest.last();
            soonest.remove(last);
            places.remove(last.key());
        }
    }

    private boolean isFull() {
        return soonest.size() == most;
    }
}
