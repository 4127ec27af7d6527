package dev.lapse.keyspace.eviction;

import dev.lapse.config.Config;
import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import java.util.random.RandomGenerator;

/**
 * The meaning of the 24 bits that each record keeps for eviction. They are the second of the last access or, under an
 * LFU policy, its minute (16 bits) and a logarithmic count of accesses (8 bits) that fades with time.
 */
public final class Recency {
    private static final int SECONDS_MASK = 0xff_ffff;
    private static final int MINUTES_MASK = 0xffff;
    private static final int MAX_FREQUENCY = 0xff;

    /** A new key starts above zero, or it would be the first to go. */
    private static final int NEW_FREQUENCY = 5;

    private final Config config;
    private final RandomGenerator random;
    private boolean byFrequency;
    private boolean countsReads;
    private long nowSeconds;

    public Recency(Config config, RandomGenerator random) {
        this.config = config;
        this.random = random;
        config.watch(
                ExpirySettings.MAXMEMORY_POLICY,
                policy -> byFrequency = policy == EvictionPolicy.ALLKEYS_LFU || policy == EvictionPolicy.VOLATILE_LFU);
        config.watch(
                ExpirySettings.MAXMEMORY_POLICY,
                policy -> countsReads = policy != EvictionPolicy.ALLKEYS_LRM && policy != EvictionPolicy.VOLATILE_LRM);
    }

    /** Under an LRM policy only a write is an access. */
    public boolean countsReads() {
        return countsReads;
    }

    public boolean isByFrequency() {
        return byFrequency;
    }

    public int ofNewKey() {
        return byFrequency ? ofFrequency(NEW_FREQUENCY) : ofIdleSeconds(0);
    }

    public int ofIdleSeconds(long idleSeconds) {
        return (int) (nowSeconds - Math.min(idleSeconds, SECONDS_MASK / 2)) & SECONDS_MASK;
    }

    public int ofFrequency(int frequency) {
        return ((int) (nowSeconds / 60) & MINUTES_MASK) << Byte.SIZE | frequency;
    }

    public long idleSeconds(int recency) {
        return (nowSeconds - recency) & SECONDS_MASK;
    }

    public int frequency(int recency) {
        int idleMinutes = (int) (nowSeconds / 60 - (recency >>> Byte.SIZE)) & MINUTES_MASK;
        int minutesPerStep = config.get(ExpirySettings.LFU_DECAY_TIME);
        return Math.max(0, (recency & MAX_FREQUENCY) - (minutesPerStep == 0 ? 0 : idleMinutes / minutesPerStep));
    }

    /** Under an LFU policy. Otherwise a use needs no look at the old bits. */
    public int afterCountedUse(int recency) {
        int frequency = frequency(recency);
        long odds = (long) Math.max(0, frequency - NEW_FREQUENCY) * config.get(ExpirySettings.LFU_LOG_FACTOR) + 1;
        return ofFrequency(frequency < MAX_FREQUENCY && random.nextLong(odds) == 0 ? frequency + 1 : frequency);
    }

    public void setNow(long millis) {
        nowSeconds = millis / 1000;
    }
}
