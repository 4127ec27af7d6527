package dev.lapse.cli.audit;

import dev.lapse.bytes.Bytes;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keys and their bytes by prefix and by deadline, in memory that does not grow with the number of keys. */
final class Tally {
    private static final int MAX_PREFIXES = 10_000;
    private static final int MAX_PREFIX_BYTES = 128;
    private static final String NO_PREFIX = "(no prefix)";
    private static final String OTHER_PREFIXES = "(other)";

    record Prefix(String name, Sum live, Sum ghosts) {}

    private final int depth;
    private final Map<String, Prefix> prefixes = new HashMap<>();
    private final Map<Horizon, Sum> horizons = new EnumMap<>(Horizon.class);

    /** A prefix runs up to a key's colon at this depth, or to its last colon if it has fewer. */
    Tally(int depth) {
        this.depth = depth;
    }

    void add(Bytes key, Horizon horizon, Size size) {
        Prefix prefix = prefix(prefixName(key));
        (horizon.isDead() ? prefix.ghosts() : prefix.live()).add(size);
        at(horizon).add(size);
    }

    /** For a key that was added as about to expire, but may have just done so. */
    void doubt(Bytes key, Size size) {
        Prefix prefix = prefix(prefixName(key));
        List.of(prefix.live(), prefix.ghosts(), at(Horizon.WITHIN_A_MINUTE), at(Horizon.DEAD_UP_TO_A_SECOND))
                .forEach(sum -> sum.doubt(size));
    }

    void addAll(Tally sample, double weight) {
        sample.horizons.forEach((horizon, sum) -> at(horizon).add(sum, weight));
        for (Prefix sampled : sample.prefixes.values()) {
            Prefix prefix = prefix(sampled.name());
            prefix.live().add(sampled.live(), weight);
            prefix.ghosts().add(sampled.ghosts(), weight);
        }
    }

    Sum at(Horizon horizon) {
        return horizons.computeIfAbsent(horizon, absent -> new Sum());
    }

    Sum total(boolean dead) {
        Sum total = new Sum();
        horizons.entrySet().stream()
                .filter(entry -> entry.getKey().isDead() == dead)
                .forEach(entry -> total.add(entry.getValue(), 1));
        return total;
    }

    /** Those with the most ghosts first, then those with the most live keys. */
    List<Prefix> prefixes() {
        return prefixes.values().stream()
                .sorted(Comparator.comparingDouble(
                                (Prefix prefix) -> -prefix.ghosts().count())
                        .thenComparingDouble(prefix -> -prefix.live().count())
                        .thenComparing(Prefix::name))
                .toList();
    }

    /** Whether some keys went under "(other)" because there were too many prefixes. */
    boolean overflowed() {
        return prefixes.containsKey(OTHER_PREFIXES);
    }

    private Prefix prefix(String name) {
        String kept = prefixes.size() < MAX_PREFIXES || prefixes.containsKey(name) ? name : OTHER_PREFIXES;
        return prefixes.computeIfAbsent(kept, absent -> new Prefix(kept, new Sum(), new Sum()));
    }

    /** Escaped as redis-cli escapes, since a key can hold any bytes and the name goes to a terminal. */
    private String prefixName(Bytes key) {
        int end = 0;
        int colons = 0;
        for (int i = 0; i < Math.min(key.length(), MAX_PREFIX_BYTES) && colons < depth; i++) {
            if (key.at(i) == ':') {
                end = i + 1;
                colons++;
            }
        }
        if (end == 0) {
            return NO_PREFIX;
        }
        String quoted = key.slice(0, end).quoted();
        return quoted.substring(1, quoted.length() - 1);
    }
}
