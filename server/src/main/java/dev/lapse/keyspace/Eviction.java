package dev.lapse.keyspace;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import dev.lapse.store.Store;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Chooses what goes when memory is short: any ghost first, then a live key by {@code maxmemory-policy}. */
public final class Eviction {
    /** The expiry feed, which is never evicted. */
    public static final Bytes FEED_KEY = Bytes.of("__expired__");

    /** Redis gets more from few samples by remembering candidates. Looking at more does as well, without the state. */
    private static final int LOOKS_PER_SAMPLE = 3;

    private record Victim(Database database, int ref, long score) {}

    private final Keyspace keyspace;

    public Eviction(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** Removes one key, and returns false if there is none that may go. */
    public boolean removeOne() {
        if (keyspace.areRemovalsHeld()) {
            return false;
        }
        for (int index = 0; index < keyspace.databaseCount(); index++) {
            Database database = keyspace.database(index);
            if (database.census().earliestBound(keyspace.isReplica()) < keyspace.now()) {
                int first = database.census().first(keyspace.isReplica());
                if (first != Store.NONE && database.isDead(first)) {
                    keyspace.reaper.expire(database, first);
                    return true;
                }
            }
        }
        Victim victim = choose(keyspace.config.get(ExpirySettings.MAXMEMORY_POLICY));
        if (victim != null) {
            keyspace.reaper.evict(victim.database(), victim.ref());
        }
        return victim != null;
    }

    private @Nullable Victim choose(EvictionPolicy policy) {
        if (policy == EvictionPolicy.NOEVICTION) {
            return null;
        }
        Victim best = null;
        int looks = LOOKS_PER_SAMPLE * keyspace.config.get(ExpirySettings.MAXMEMORY_SAMPLES);
        ToLongFunction<Entry> score = scoreFor(policy);
        for (int index = 0; index < keyspace.databaseCount(); index++) {
            Database database = keyspace.database(index);
            for (int look = 0; look < looks; look++) {
                int ref = candidate(database, policy, look);
                if (ref == Store.NONE) {
                    break;
                }
                Entry entry = database.entry(ref);
                long merit = score.applyAsLong(entry);
                if ((best == null || merit > best.score()) && mayGo(entry, policy)) {
                    best = new Victim(database, ref, merit);
                }
            }
        }
        return best;
    }

    private int candidate(Database database, EvictionPolicy policy, int look) {
        if (!isVolatile(policy)) {
            return database.shelf.store.random(keyspace.random);
        }
        return policy == EvictionPolicy.VOLATILE_TTL && look == 0
                ? database.census().first(false)
                : database.census().randomTimed(keyspace.random);
    }

    private static boolean mayGo(Entry entry, EvictionPolicy policy) {
        return !entry.key().equals(FEED_KEY) && !(isVolatile(policy) && entry.deadline() == Database.NEVER);
    }

    private static boolean isVolatile(EvictionPolicy policy) {
        return switch (policy) {
            case VOLATILE_LRU, VOLATILE_LFU, VOLATILE_RANDOM, VOLATILE_TTL -> true;
            case ALLKEYS_LRU, ALLKEYS_LFU, ALLKEYS_RANDOM, NOEVICTION -> false;
        };
    }

    /** The higher the score, the sooner the key goes. */
    private ToLongFunction<Entry> scoreFor(EvictionPolicy policy) {
        Recency recency = keyspace.recency();
        return switch (policy) {
            case ALLKEYS_LRU, VOLATILE_LRU -> entry -> recency.idleSeconds(entry.recency());
            case ALLKEYS_LFU, VOLATILE_LFU -> entry -> -recency.frequency(entry.recency());
            case VOLATILE_TTL -> entry -> -entry.deadline();
            case ALLKEYS_RANDOM, VOLATILE_RANDOM, NOEVICTION -> entry -> keyspace.random.nextLong();
        };
    }
}
