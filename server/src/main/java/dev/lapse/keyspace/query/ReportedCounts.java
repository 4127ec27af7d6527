package dev.lapse.keyspace.query;

import dev.lapse.keyspace.Annex;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.RecordStore;
import org.jspecify.annotations.Nullable;

/** One database's figures at the keyspace's present instant. None of them walks the keys. */
public final class ReportedCounts {
    private static final int RECOUNT_STEP = 4096;

    /** A figure of one store, at an instant of the clock that its deadlines are by. */
    private interface Figure {
        long of(KeyCounters counters, long now);
    }

    private final Keyspace keyspace;
    private final KeyCounters main;
    private final @Nullable Annex annex;

    public ReportedCounts(Keyspace keyspace, Database database) {
        this.keyspace = keyspace;
        this.main = database.counters();
        this.annex = database.annex;
    }

    /** Dead or alive. */
    public long stored() {
        return sum((counters, now) -> counters.stored());
    }

    public long live() {
        return sum((counters, now) -> counters.stored() - counters.dueBefore(now));
    }

    public long ghosts() {
        return sum(KeyCounters::dueBefore);
    }

    /** The keys that a writable replica has to expire by itself. */
    public long expiringLocally() {
        return main.timedLocally();
    }

    public long ghostBytes() {
        return sum(KeyCounters::bytesDueBefore);
    }

    public long oldestGhostAgeMillis() {
        return main.first(false) == RecordStore.NONE ? 0 : Math.max(0, keyspace.now() - main.earliestBound(false));
    }

    /** The live keys that will be dead this many milliseconds from now. */
    public long dyingWithin(long millis) {
        return sum((counters, now) -> counters.dueBefore(now + millis)) - ghosts();
    }

    /** What {@code DBSIZE} says, which depends on the expiry mode. */
    public long reported() {
        return keyspace.mode().countsGhosts() ? main.stored() : live();
    }

    /** How many of the {@link #reported()} keys have a deadline. */
    public long reportedWithDeadline() {
        return keyspace.mode().countsGhosts() ? main.expiringFrom(0) : sum(KeyCounters::expiringFrom);
    }

    /** The keys that can die or have, ghosts included. */
    public long mortal() {
        return sum((counters, now) -> counters.timed());
    }

    /** In cluster mode. It includes a key whose removal is yet to come. */
    public long storedInSlot(int slot) {
        return sum((counters, now) -> counters.storedInSlot(slot));
    }

    public long averageTimeLeftMillis() {
        return main.averageTimeLeftMillis(keyspace.now());
    }

    /** Whether {@link #liveUnderPrefix} would have to finish counting new prefixes first. */
    public boolean isRecounting() {
        return sum((counters, now) -> counters.isRecounting() ? 1 : 0) > 0;
    }

    /** The live keys under the prefix at this position in {@code counted-prefixes}. */
    public long liveUnderPrefix(int position) {
        return sum((counters, now) -> recounted(counters).liveUnderPrefix(position, now));
    }

    public long ghostsUnderPrefix(int position) {
        return sum((counters, now) -> recounted(counters).storedUnderPrefix(position)) - liveUnderPrefix(position);
    }

    public long dyingUnderPrefixWithin(int position, long millis) {
        return liveUnderPrefix(position) - sum((counters, now) -> counters.liveUnderPrefix(position, now + millis));
    }

    private long sum(Figure figure) {
        long now = keyspace.now();
        return figure.of(main, now)
                + (annex == null ? 0 : figure.of(annex.contents.store.counters(), now - annex.shiftMillis()));
    }

    private static KeyCounters recounted(KeyCounters counters) {
        while (counters.isRecounting()) {
            counters.recount(RECOUNT_STEP);
        }
        return counters;
    }
}
