package dev.lapse.keyspace.expiry;

import dev.lapse.config.ExpirySettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.TimeSlice;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.RecordStore;
import java.util.concurrent.TimeUnit;

/**
 * Behaves as Redis does, so that a test can meet the ghosts that production has. The primary finds them by
 * sampling {@code hz} times a second, for at most a quarter of the time.
 */
final class SampledExpiry implements Sweeper {
    private static final int KEYS_PER_ROUND = 20;
    private static final int TIME_PERCENT = 25;

    private final Keyspace keyspace;
    private final int toleratedDeadPercent;
    private long nextCycleNanos;
    private long budgetNanos;
    private int databasesLeft;
    private int current;

    SampledExpiry(Keyspace keyspace, int toleratedDeadPercent) {
        this.keyspace = keyspace;
        this.toleratedDeadPercent = toleratedDeadPercent;
        this.nextCycleNanos = keyspace.clock.nanos();
    }

    @Override
    public void hurry() {
        nextCycleNanos = keyspace.clock.nanos();
    }

    @Override
    public long sweep(TimeSlice slice) {
        if (keyspace.isReplica()) {
            return ExactExpiry.sweep(keyspace, slice);
        }
        long startNanos = keyspace.clock.nanos();
        int effort = keyspace.config.get(ExpirySettings.ACTIVE_EXPIRE_EFFORT) - 1;
        if (startNanos - nextCycleNanos >= 0) {
            long periodNanos = TimeUnit.SECONDS.toNanos(1) / keyspace.config.get(ServerSettings.HZ);
            nextCycleNanos = startNanos + periodNanos;
            budgetNanos = periodNanos * (TIME_PERCENT + 2L * effort) / 100;
            databasesLeft = keyspace.databaseCount();
        }
        while (databasesLeft > 0 && budgetNanos > 0) {
            if (deadPercentOfRound(keyspace.database(current), effort) <= toleratedDeadPercent - effort) {
                current = (current + 1) % keyspace.databaseCount();
                databasesLeft--;
            } else if (slice.isOver()) {
                budgetNanos -= keyspace.clock.nanos() - startNanos;
                return 0;
            }
        }
        return nextCycleNanos - startNanos;
    }

    private long deadPercentOfRound(Database database, int effort) {
        KeyCounters counters = database.counters();
        long sampled = Math.min(counters.timed(), KEYS_PER_ROUND + (long) KEYS_PER_ROUND / 4 * effort);
        // Redis's sample has no repeats, so it sees every key of a database that is smaller than one round.
        boolean whole = sampled == counters.timed();
        long dead = 0;
        for (long i = 0; i < sampled; i++) {
            int ref = whole ? counters.first(false) : counters.randomTimed(keyspace.random);
            if (ref != RecordStore.NONE && database.isDead(ref)) {
                keyspace.reaper.expire(database, ref);
                dead++;
            }
        }
        return sampled == 0 ? 0 : 100 * dead / sampled;
    }
}
