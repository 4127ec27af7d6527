package dev.lapse.keyspace.query;

import dev.lapse.keyspace.Keyspace;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.RecordStore;

/** One database's figures at the keyspace's present instant. None of them walks the keys. */
public final class ReportedCounts {
    private static final int RECOUNT_STEP = 4096;

    private final Keyspace keyspace;
    private final KeyCounters counters;

    public ReportedCounts(Keyspace keyspace, KeyCounters counters) {
        this.keyspace = keyspace;
        this.counters = counters;
    }

    public long live() {
        return counters.stored() - ghosts();
    }

    public long ghosts() {
        return counters.dueBefore(keyspace.now());
    }

    /** The keys that a writable replica has to expire by itself. */
    public long expiringLocally() {
        return counters.timedLocally();
    }

    public long ghostBytes() {
        return counters.bytesDueBefore(keyspace.now());
    }

    public long oldestGhostAgeMillis() {
        return counters.first(false) == RecordStore.NONE
                ? 0
                : Math.max(0, keyspace.now() - counters.earliestBound(false));
    }

    /** The live keys that will be dead this many milliseconds from now. */
    public long dyingWithin(long millis) {
        return counters.dueBefore(keyspace.now() + millis) - ghosts();
    }

    /** What {@code DBSIZE} says, which depends on the expiry mode. */
    public long reported() {
        return keyspace.policy().countsGhosts() ? counters.stored() : live();
    }

    /** How many of the {@link #reported()} keys have a deadline. */
    public long reportedWithDeadline() {
        return counters.expiringFrom(keyspace.policy().countsGhosts() ? 0 : keyspace.now());
    }

    /** The keys that can die or have, ghosts included. */
    public long mortal() {
        return counters.timed();
    }

    public long averageTimeLeftMillis() {
        return counters.averageTimeLeftMillis(keyspace.now());
    }

    /** Whether {@link #liveUnderPrefix} would have to finish counting new prefixes first. */
    public boolean isRecounting() {
        return counters.isRecounting();
    }

    /** The live keys under the prefix at this position in {@code counted-prefixes}. */
    public long liveUnderPrefix(int position) {
        return recounted().liveUnderPrefix(position, keyspace.now());
    }

    public long ghostsUnderPrefix(int position) {
        return recounted().storedUnderPrefix(position) - liveUnderPrefix(position);
    }

    public long dyingUnderPrefixWithin(int position, long millis) {
        return liveUnderPrefix(position) - counters.liveUnderPrefix(position, keyspace.now() + millis);
    }

    private KeyCounters recounted() {
        while (counters.isRecounting()) {
            counters.recount(RECOUNT_STEP);
        }
        return counters;
    }
}
