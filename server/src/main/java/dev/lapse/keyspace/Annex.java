package dev.lapse.keyspace;

import static dev.lapse.store.RecordStore.NONE;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.keyspace.contents.DatabaseContents;
import dev.lapse.keyspace.contents.PerishableKeys;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.RecordStore;
import dev.lapse.store.Scratch;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A second store of one database, for the keys of slots that are moving. To commands it is the same database: a lookup that misses
 * in the main store takes the key over from here, and counts add the two up.
 *
 * <p>It lets any number of keys come or go in one step. Those that are to leave are gathered here, a slice at a time, and then
 * dropped together. Those that arrive are loaded out of sight, become an annex, and are then merged a slice at a time.
 */
public final class Annex {
    private static final int KEYS_PER_STEP = 64;

    /** Keys in use stay in the main store, up to so many, or each access would move one there and back. */
    private static final int MAX_STRAYS = 1024;

    /** A clock slews by one part in this many. A difference that is small beside that for a deadline is left alone. */
    private static final int SLEW_DIVISOR = 2000;

    public DatabaseContents contents;

    private final Database database;
    private final Scratch keyScratch = new Scratch();
    private final Scratch strayScratch = new Scratch();
    private final int[] refs = new int[KEYS_PER_STEP];
    private final int[] hashes = new int[KEYS_PER_STEP];
    private final int[] sameHashes = new int[KEYS_PER_STEP];

    /** Every key that is to leave, and is in the main store, is among these or still ahead of the walk. */
    private final Set<Bytes> strays = new LinkedHashSet<>();

    private final long shiftMillis;
    private final long shiftedBefore;
    private @Nullable BitSet leaving;

    /** The main store's contents, until the walk that gathers from them has ended. */
    private @Nullable DatabaseContents watched;

    private boolean movesKeysItself;
    private int position = NONE;

    /** For keys that arrive from a clock that is this far behind, at this time. */
    Annex(Database database, DatabaseContents arrived, long shiftMillis, long millis) {
        this.database = database;
        this.contents = arrived;
        this.shiftMillis = shiftMillis;
        this.shiftedBefore = millis - shiftMillis + SLEW_DIVISOR * Math.abs(shiftMillis);
    }

    /** For the keys of these slots. */
    Annex(Database database, DatabaseContents empty, BitSet leaving) {
        this(database, empty, 0, 0);
        this.leaving = leaving;
        this.watched = database.contents;
        watched.watchMoves(this::noteMove);
    }

    /** What is added to the deadlines here to get them by this server's time. */
    public long shiftMillis() {
        return shiftMillis;
    }

    public boolean isGathering() {
        return leaving != null;
    }

    /** Whether no more than a few of the keys that are to leave are left in the main store. */
    public boolean hasGathered() {
        return leaving != null && watched == null && strays.size() <= 2 * MAX_STRAYS;
    }

    /** Turns round: the keys stay after all. */
    public void keep() {
        leaving = null;
        strays.clear();
        endWalk();
    }

    public boolean isDead(int ref, long now) {
        return shifted(contents.store.deadline(ref)) < now;
    }

    /** For a key that the main store lacks: its ref there once it has been taken over, or {@code NONE}. */
    public int takeOver(Bytes key) {
        noteStray(key);
        int ref = contents.store.find(key);
        return ref == NONE ? NONE : contents.moveTo(database.contents, ref, key, this::shifted);
    }

    /** For keys that arrive or stay. */
    public void mergeAll() {
        while (contents.store.counters().stored() > 0) {
            mergeSome();
        }
    }

    /** Takes over a key, or one that has a deadline, so that eviction can choose it. */
    public void takeOverAny(RandomGenerator random, boolean timed) {
        KeyCounters counters = contents.store.counters();
        if ((timed ? counters.timed() : counters.stored()) > 0) {
            takeOver(contents.store.key(
                    timed ? counters.randomTimed(random) : contents.store.random(random), keyScratch));
        }
    }

    /** Takes over some keys that are dead or have dead fields, for the sweeper to find. Returns whether there were any. */
    boolean takeOverDue(long now) {
        int taken = 0;
        for (; taken < KEYS_PER_STEP && earliestDeadlineUpTo(now) < now; taken++) {
            PerishableKeys.Item hash = contents.perishables.first(false);
            boolean byField = hash != null
                    && hash.firstFieldDeadline() <= contents.store.counters().earliestBound(false);
            takeOver(
                    hash != null && byField
                            ? hash.key()
                            : contents.store.key(contents.store.counters().first(false), keyScratch));
        }
        return taken > 0;
    }

    long earliestDeadlineUpTo(long limit) {
        return contents.earliestDeadlineUpTo(limit - shiftMillis) + shiftMillis;
    }

    /** Gathers or merges some keys, and returns whether there are more. */
    boolean step() {
        if (leaving == null) {
            return mergeSome();
        }
        if (watched != null) {
            gatherSome(leaving);
        }
        if (strays.size() > MAX_STRAYS) {
            gatherStrays(KEYS_PER_STEP);
        }
        return watched != null || strays.size() > MAX_STRAYS;
    }

    boolean isMerged() {
        return leaving == null && contents.store.counters().stored() == 0;
    }

    void gatherStrays(int most) {
        Iterator<Bytes> keys = strays.iterator();
        for (int moved = 0; moved < most && keys.hasNext(); moved++) {
            Bytes key = keys.next();
            keys.remove();
            int ref = database.contents.store.find(key);
            if (ref != NONE) {
                movesKeysItself = true;
                database.contents.moveTo(contents, ref, key, LongUnaryOperator.identity());
                movesKeysItself = false;
            }
        }
    }

    /** In memory order. In hash order they would crowd into one end of each segment of the annex's table. */
    private void gatherSome(BitSet slots) {
        RecordStore<?> main = database.contents.store;
        int count = 0;
        for (int walked = 0; walked < KEYS_PER_STEP && watched != null; walked++) {
            position = main.nextRecord(position);
            if (position == NONE) {
                endWalk();
            } else if (slots.get(Slot.of(main.key(position, keyScratch)))) {
                refs[count++] = position;
            }
        }
        move(count, database.contents, contents, LongUnaryOperator.identity());
    }

    /** In memory order, so that pages come free as it goes. */
    private boolean mergeSome() {
        int count = 0;
        while (count < KEYS_PER_STEP && (position = contents.store.nextRecord(position)) != NONE) {
            refs[count++] = position;
        }
        move(count, contents, database.contents, this::shifted);
        return !isMerged();
    }

    /** Moves the first of {@link #refs}. Each costs a cache miss in both tables, and these overlap. */
    private void move(int count, DatabaseContents from, DatabaseContents to, LongUnaryOperator newDeadline) {
        for (int i = 0; i < count; i++) {
            hashes[i] = from.store.key(refs[i], keyScratch).hashCode();
            sameHashes[i] = hashes[i];
        }
        from.store.prefetch(hashes, count, true);
        to.store.prefetch(sameHashes, count, false);
        movesKeysItself = true;
        for (int i = 0; i < count; i++) {
            from.moveTo(to, refs[i], from.store.key(refs[i], keyScratch), newDeadline);
        }
        movesKeysItself = false;
    }

    /** A write or a compaction may put a record behind the walk. */
    private void noteMove(int ref) {
        if (watched != null && position != NONE && !movesKeysItself) {
            noteStray(watched.store.key(ref, strayScratch));
        }
    }

    private void noteStray(Bytes key) {
        if (leaving != null && leaving.get(Slot.of(key)) && !strays.contains(key)) {
            strays.add(key.copy());
        }
    }

    private void endWalk() {
        if (watched != null) {
            watched.watchMoves(null);
            watched = null;
        }
    }

    private long shifted(long deadline) {
        return deadline < shiftedBefore ? deadline + shiftMillis : deadline;
    }
}
