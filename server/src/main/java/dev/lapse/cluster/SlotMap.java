package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Slot;
import dev.lapse.config.ConfigException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The shards of a cluster and the owner of each slot, as one shard knows them. It does not change.
 *
 * <p>Every shard keeps it in its own log, where it is the truth about that shard's own slots. Only a slot's owner gives it away,
 * and raises its version then. So maps from any two shards merge into the same one, in any order, and no vote is needed.
 */
final class SlotMap {
    private record Claim(String shard, long version) {}

    private final String clusterId;
    private final SortedMap<String, ShardRecord> shards;
    private final Claim[] claims;
    private final Map<String, BitSet> slotsByShard = new HashMap<>();
    private final String text;
    private final long epoch;

    private SlotMap(String clusterId, SortedMap<String, ShardRecord> shards, Claim[] claims) {
        this.clusterId = clusterId;
        this.shards = shards;
        this.claims = claims;
        List<SlotSet.Range> runs = runs();
        runs.forEach(run -> slotsByShard
                .computeIfAbsent(claims[run.first()].shard(), id -> new BitSet())
                .set(run.first(), run.last() + 1));
        this.text = format(runs);
        this.epoch = runs.stream()
                .mapToLong(run -> claims[run.first()].version())
                .max()
                .orElseThrow();
    }

    /** A cluster of one. */
    static SlotMap of(ShardRecord only) {
        Claim[] claims = new Claim[Slot.COUNT];
        Arrays.fill(claims, new Claim(only.id(), 0));
        return new SlotMap(only.id(), new TreeMap<>(Map.of(only.id(), only)), claims);
    }

    /** Reads what {@link #toString} gives, or throws {@link IllegalArgumentException}. */
    static SlotMap parse(String text) {
        try {
            List<String> lines = text.lines().toList();
            SortedMap<String, ShardRecord> shards = new TreeMap<>();
            Set<String> owners = new HashSet<>();
            Claim[] claims = new Claim[Slot.COUNT];
            for (String line : lines.subList(1, lines.size())) {
                List<String> words = List.of(line.split(" ", -1));
                if (words.get(0).equals("shard")) {
                    shards.put(words.get(1), ShardRecord.parse(words.subList(1, words.size())));
                } else {
                    Claim claim = new Claim(words.get(2), Long.parseLong(words.get(3)));
                    owners.add(claim.shard());
                    SlotSet.parse(words.get(1))
                            .ranges()
                            .forEach(range -> Arrays.fill(claims, range.first(), range.last() + 1, claim));
                }
            }
            boolean whole = !Arrays.asList(claims).contains(null)
                    && shards.keySet().containsAll(owners)
                    && shards.values().stream()
                            .noneMatch(shard -> shard.members().isEmpty());
            if (!whole) {
                throw new IllegalArgumentException("a slot has no shard, or a shard no member");
            }
            return new SlotMap(lines.get(0), shards, claims);
        } catch (IndexOutOfBoundsException | ConfigException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    String clusterId() {
        return clusterId;
    }

    @Nullable
    ShardRecord shard(String id) {
        return shards.get(id);
    }

    /** Those that have not left, in order of id. */
    List<ShardRecord> shards() {
        return shards.values().stream().filter(shard -> !shard.left()).toList();
    }

    ShardRecord ownerOf(int slot) {
        return requireNonNull(shards.get(claims[slot].shard()));
    }

    SlotSet slotsOf(String shard) {
        return new SlotSet(slotsByShard.getOrDefault(shard, new BitSet()));
    }

    /** Rises whenever a slot changes hands. */
    long epoch() {
        return epoch;
    }

    /** Whether it has, for each slot that the other map gives to this shard, that claim or a later one. */
    boolean hasCaughtUpWith(SlotMap other, String shard) {
        return other.clusterId.equals(clusterId)
                && shards.containsKey(shard)
                && other.slotsOf(shard).stream()
                        .allMatch(slot -> claims[slot].version() >= other.claims[slot].version());
    }

    SlotMap with(ShardRecord shard) {
        if (shard.equals(shards.get(shard.id()))) {
            return this;
        }
        SortedMap<String, ShardRecord> all = new TreeMap<>(shards);
        all.put(shard.id(), shard);
        return new SlotMap(clusterId, all, claims);
    }

    /** For their owner. */
    SlotMap giving(SlotSet slots, String receiver) {
        Claim[] given = claims.clone();
        Claim claim = new Claim(receiver, epoch() + 1);
        slots.stream().forEach(slot -> given[slot] = claim);
        return new SlotMap(clusterId, shards, given);
    }

    /**
     * Adds what is newer in another shard's map. Nothing that it says of {@code self} counts, but for the slots whose keys are
     * {@code arriving} with it: a shard must not serve a slot before it has them.
     */
    SlotMap merging(SlotMap other, String self, SlotSet arriving) {
        if (other.text.equals(text) || !other.clusterId.equals(clusterId)) {
            return this;
        }
        SortedMap<String, ShardRecord> all = new TreeMap<>(shards);
        other.shards.forEach((id, shard) -> all.merge(
                id, shard, (known, heard) -> heard.version() > known.version() && !id.equals(self) ? heard : known));
        Claim[] merged = claims.clone();
        for (int slot = 0; slot < Slot.COUNT; slot++) {
            Claim heard = other.claims[slot];
            if (heard.version() > claims[slot].version()
                    && (arriving.has(slot)
                            || !(heard.shard().equals(self)
                                    || claims[slot].shard().equals(self)))) {
                merged[slot] = heard;
            }
        }
        return new SlotMap(clusterId, all, merged);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SlotMap that && text.equals(that.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }

    /** The ranges of slots that have the same claim. */
    private List<SlotSet.Range> runs() {
        List<SlotSet.Range> runs = new ArrayList<>();
        for (int first = 0, end = 1; end <= Slot.COUNT; end++) {
            if (end == Slot.COUNT || !Objects.equals(claims[end], claims[end - 1])) {
                runs.add(new SlotSet.Range(first, end - 1));
                first = end;
            }
        }
        return runs;
    }

    private String format(List<SlotSet.Range> runs) {
        StringBuilder lines = new StringBuilder(clusterId);
        shards.values().forEach(shard -> lines.append("\nshard ").append(shard.format()));
        for (SlotSet.Range run : runs) {
            Claim claim = claims[run.first()];
            lines.append("\nslots ").append(run).append(' ').append(claim.shard());
            lines.append(' ').append(claim.version());
        }
        return lines.toString();
    }
}
