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
import java.util.stream.IntStream;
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
    private final Set<Bytes> strays = new LinkedHashSet<>();
    private final long shiftMillis;
    private final long shiftedBefore;
    private @Nullable BitSet leaving;
    private long cursor;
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
        return cursor >= RecordStore.END && strays.size() <= 2 * MAX_STRAYS;
    }

    /** Turns round: the keys stay after all. */
    public void keep() {
        leaving = null;
        strays.clear();
    }

    public boolean isDead(int ref, long now) {
        return shifted(contents.store.deadline(ref)) < now;
    }

    /** For a key that the main store lacks: its ref there once it has been taken over, or {@code NONE}. */
    public int takeOver(Bytes key) {
        if (leaving != null && leaving.get(Slot.of(key)) && !strays.contains(key)) {
            strays.add(key.copy());
        }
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
        if (cursor < RecordStore.END) {
            gatherSome(leaving);
        } else if (strays.size() > MAX_STRAYS) {
            gatherStrays(KEYS_PER_STEP);
        }
        return cursor < RecordStore.END || strays.size() > MAX_STRAYS;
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
                database.contents.moveTo(contents, ref, key, LongUnaryOperator.identity());
            }
        }
    }

    /** In hash order, which no write disturbs. A key that comes back behind the cursor is a stray. */
    private void gatherSome(BitSet slots) {
        RecordStore<?> main = database.contents.store;
        IntStream.Builder refs = IntStream.builder();
        cursor = main.scan(cursor, KEYS_PER_STEP, refs);
        refs.build().forEach(ref -> {
            Bytes key = main.key(ref, keyScratch);
            if (slots.get(Slot.of(key))) {
                database.contents.moveTo(contents, ref, key, LongUnaryOperator.identity());
            }
        });
    }

    /** In memory order, so that pages come free as it goes. */
    private boolean mergeSome() {
        for (int moved = 0; moved < KEYS_PER_STEP && contents.store.counters().stored() > 0; moved++) {
            position = contents.store.nextRecord(position);
            if (position != NONE) {
                contents.moveTo(database.contents, position, contents.store.key(position, keyScratch), this::shifted);
            }
        }
        return !isMerged();
    }

    private long shifted(long deadline) {
        return deadline < shiftedBefore ? deadline + shiftMillis : deadline;
    }
}
