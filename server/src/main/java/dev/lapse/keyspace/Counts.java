package dev.lapse.keyspace;

import dev.lapse.store.Census;
import dev.lapse.store.Store;

/** One database's figures at the keyspace's present instant. None of them walks the keys. */
public final class Counts {
    private static final int RECOUNT_STEP = 4096;

    private final Keyspace keyspace;
    private final Census census;

    Counts(Keyspace keyspace, Census census) {
        this.keyspace = keyspace;
        this.census = census;
    }

    public long live() {
        return census.stored() - ghosts();
    }

    public long ghosts() {
        return census.dueBefore(keyspace.now());
    }

    /** The keys that a writable replica has to expire by itself. */
    public long expiringLocally() {
        return census.timedLocally();
    }

    public long ghostBytes() {
        return census.bytesDueBefore(keyspace.now());
    }

    public long oldestGhostAgeMillis() {
        return census.first(false) == Store.NONE ? 0 : Math.max(0, keyspace.now() - census.earliestBound(false));
    }

    /** The live keys that will be dead this many milliseconds from now. */
    public long dyingWithin(long millis) {
        return census.dueBefore(keyspace.now() + millis) - ghosts();
    }

    /** What {@code DBSIZE} says, which depends on the expiry mode. */
    public long reported() {
        return keyspace.policy().countsGhosts() ? census.stored() : live();
    }

    /** How many of the {@link #reported()} keys have a deadline. */
    public long reportedWithDeadline() {
        return census.expiringFrom(keyspace.policy().countsGhosts() ? 0 : keyspace.now());
    }

    /** The keys that can die or have, ghosts included. */
    public long mortal() {
        return census.timed();
    }

    public long averageTimeLeftMillis() {
        return census.averageTimeLeftMillis(keyspace.now());
    }

    /** Whether {@link #liveUnderPrefix} would have to finish counting new prefixes first. */
    public boolean isRecounting() {
        return census.isRecounting();
    }

    /** The live keys under the prefix at this position in {@code counted-prefixes}. */
    public long liveUnderPrefix(int position) {
        return recounted().liveUnderPrefix(position, keyspace.now());
    }

    public long ghostsUnderPrefix(int position) {
        return recounted().storedUnderPrefix(position) - liveUnderPrefix(position);
    }

    public long dyingUnderPrefixWithin(int position, long millis) {
        return liveUnderPrefix(position) - census.liveUnderPrefix(position, keyspace.now() + millis);
    }

    private Census recounted() {
        while (census.isRecounting()) {
            census.recount(RECOUNT_STEP);
        }
        return census;
    }
}
