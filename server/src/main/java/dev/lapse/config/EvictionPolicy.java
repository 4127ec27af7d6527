package dev.lapse.config;

import java.util.Locale;

/** Which keys make room at {@code maxmemory}. {@code toString()} is the setting's spelling. */
public enum EvictionPolicy {
    VOLATILE_LRU,
    VOLATILE_LFU,
    VOLATILE_RANDOM,
    VOLATILE_TTL,
    VOLATILE_LRM,
    ALLKEYS_LRU,
    ALLKEYS_LFU,
    ALLKEYS_RANDOM,
    ALLKEYS_LRM,
    NOEVICTION;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
