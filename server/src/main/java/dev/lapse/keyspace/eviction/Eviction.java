package dev.lapse.keyspace.eviction;

import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.contents.PerishableKeys;
import dev.lapse.store.RecordStore;
import java.util.Comparator;
import java.util.TreeSet;

/**
 * Chooses what goes when memory is short: any ghost first, then a live key by {@code maxmemory-policy}.
 *
 * <p>Each eviction samples a few keys, and the best that were passed over wait in a pool. The pool holds only where a
 * record was. Whatever is there when its turn comes is judged again, so a key that was used meanwhile stays.
 */
public final class Eviction {

    private static final int POOL_SIZE = 16;
    private static final int ROUNDS_BEFORE_SEARCHING = 8;

    /** The higher the score, the sooner the key goes. */
    private record Candidate(long score, int database, int ref) {}

    private final Keyspace keyspace;
    private final TreeSet<Candidate> pool = new TreeSet<>(Comparator.comparingLong(Candidate::score)
            .thenComparingInt(Candidate::ref)
            .thenComparingInt(Candidate::database));
    private EvictionPolicy policy = EvictionPolicy.NOEVICTION;

    public Eviction(Keyspace keyspace) {
        this.keyspace = keyspace;
        keyspace.config.watch(ExpirySettings.MAXMEMORY_POLICY, chosen -> {
            policy = chosen;
            pool.clear();
        });
    }

    /** Removes one key or some dead fields, and returns false if there is nothing that may go. */
    public boolean removeOne() {
        long population = 0;
        for (int index = 0; index < keyspace.databaseCount(); index++) {
            Database database = keyspace.database(index);
            if (database.counters().stored() > 0 && removeGhost(database)) {
                return true;
            }
            if (database.annex != null && policy != EvictionPolicy.NOEVICTION) {
                database.annex.takeOverAny(keyspace.random, isVolatile());
            }
            population += populationOf(database);
        }
        if (policy == EvictionPolicy.NOEVICTION || population == 0) {
            return false;
        }
        if (policy == EvictionPolicy.VOLATILE_TTL && evictSoonest()) {
            return true;
        }
        for (int round = 0; round < ROUNDS_BEFORE_SEARCHING; round++) {
            sample(population);
            if (evictBest()) {
                return true;
            }
        }
        return keyspace.databases().anyMatch(this::evictAny);
    }

    private boolean removeGhost(Database database) {
        boolean localOnly = keyspace.isReplica();
        if (database.counters().earliestBound(localOnly) < keyspace.now()) {
            int first = database.counters().first(localOnly);
            if (first != RecordStore.NONE && database.isDead(first)) {
                keyspace.reaper.expire(database, first);
                return true;
            }
        }
        PerishableKeys.Item hash = database.contents.perishables.first(localOnly);
        if (hash == null || hash.firstFieldDeadline() >= keyspace.now()) {
            return false;
        }
        keyspace.reaper.expireSomeOf(database, hash.key());
        return true;
    }

    private long populationOf(Database database) {
        return isVolatile() ? database.counters().timed() : database.counters().stored();
    }

    /** All are drawn before any is read, so that their cache misses overlap. */
    private void sample(long population) {
        int samples = isRandom() ? 1 : keyspace.config.get(ExpirySettings.MAXMEMORY_SAMPLES);
        Database[] databases = new Database[samples];
        int[] refs = new int[samples];
        for (int i = 0; i < samples; i++) {
            databases[i] = databaseAt(keyspace.random.nextLong(population));
            refs[i] = randomIn(databases[i]);
            databases[i].contents.store.want(refs[i]);
        }
        keyspace.memory().chunks().prefetch();
        for (int i = 0; i < samples; i++) {
            offer(databases[i], refs[i]);
        }
    }

    /** A pick from the deadline index walks a list, so the table is quicker unless few keys have a deadline. */
    private int randomIn(Database database) {
        RecordStore<?> store = database.contents.store;
        if (isVolatile() && database.counters().timed() < database.counters().stored() / 16) {
            return database.counters().randomTimed(keyspace.random);
        }
        int ref;
        do {
            ref = store.random(keyspace.random);
        } while (isVolatile() && store.deadline(ref) == RecordStore.NEVER);
        return ref;
    }

    /** The index knows which key has the nearest deadline. */
    private boolean evictSoonest() {
        Database soonest = keyspace.database(0);
        for (int index = 1; index < keyspace.databaseCount(); index++) {
            Database database = keyspace.database(index);
            if (database.counters().earliestBound(false) < soonest.counters().earliestBound(false)) {
                soonest = database;
            }
        }
        int ref = soonest.counters().first(false);
        return ref != RecordStore.NONE && evictIfAllowed(soonest, ref);
    }

    /** A database is sampled as often as its share of the keys says. */
    private Database databaseAt(long rank) {
        long left = rank;
        for (int index = 0; ; index++) {
            left -= populationOf(keyspace.database(index));
            if (left < 0) {
                return keyspace.database(index);
            }
        }
    }

    private void offer(Database database, int ref) {
        long score = scoreOf(database.entry(ref));
        if (pool.size() < POOL_SIZE || score > pool.first().score()) {
            pool.add(new Candidate(score, database.index(), ref));
        }
        if (pool.size() > POOL_SIZE) {
            pool.pollFirst();
        }
    }

    private boolean evictBest() {
        for (Candidate best = pool.pollLast(); best != null; best = pool.pollLast()) {
            Database database = keyspace.database(best.database());
            if (database.contents.store.holds(best.ref())
                    && scoreOf(database.entry(best.ref())) >= best.score()
                    && evictIfAllowed(database, best.ref())) {
                return true;
            }
        }
        return false;
    }

    /** For when nearly all that the samples find has to stay. The counts spare a search that would find nothing. */
    private boolean evictAny(Database database) {
        RecordStore<?> store = database.contents.store;
        long eligible = isVolatile()
                ? database.counters().expiringFrom(0)
                : database.counters().stored();
        int feed = store.find(keyspace.feedKey());
        if (eligible == (feed != RecordStore.NONE && suitsPolicy(database.entry(feed)) ? 1 : 0)) {
            return false;
        }
        for (int ref = store.nextRecord(RecordStore.NONE); ref != RecordStore.NONE; ref = store.nextRecord(ref)) {
            if (evictIfAllowed(database, ref)) {
                return true;
            }
        }
        return false;
    }

    private boolean evictIfAllowed(Database database, int ref) {
        Entry entry = database.entry(ref);
        boolean allowed = suitsPolicy(entry) && !entry.key().equals(keyspace.feedKey());
        if (allowed) {
            keyspace.reaper.evict(database, ref);
        }
        return allowed;
    }

    /** A hash that has a deadline only through its fields is not volatile, as in Redis. */
    private boolean suitsPolicy(Entry entry) {
        return !isVolatile() || entry.deadline() != Database.NEVER;
    }

    private boolean isVolatile() {
        return switch (policy) {
            case VOLATILE_LRU, VOLATILE_LFU, VOLATILE_RANDOM, VOLATILE_TTL, VOLATILE_LRM -> true;
            case ALLKEYS_LRU, ALLKEYS_LFU, ALLKEYS_RANDOM, ALLKEYS_LRM, NOEVICTION -> false;
        };
    }

    private boolean isRandom() {
        return policy == EvictionPolicy.ALLKEYS_RANDOM || policy == EvictionPolicy.VOLATILE_RANDOM;
    }

    /** A score does not change while its key is left alone, or it only rises. */
    private long scoreOf(Entry entry) {
        Recency recency = keyspace.recency();
        return switch (policy) {
            case ALLKEYS_LRU, VOLATILE_LRU, ALLKEYS_LRM, VOLATILE_LRM ->
                recency.idleSeconds(entry.recency()) - keyspace.now() / 1000;
            case ALLKEYS_LFU, VOLATILE_LFU -> -recency.frequency(entry.recency());
            case VOLATILE_TTL -> -entry.deadline();
            case ALLKEYS_RANDOM, VOLATILE_RANDOM, NOEVICTION -> 0;
        };
    }
}
