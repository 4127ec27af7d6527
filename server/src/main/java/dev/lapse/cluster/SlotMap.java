package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Slot;
import dev.lapse.config.ConfigException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    private final String text;

    private SlotMap(String clusterId, SortedMap<String, ShardRecord> shards, Claim[] claims) {
        this.clusterId = clusterId;
        this.shards = shards;
        this.claims = claims;
        this.text = format();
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
            Claim[] claims = new Claim[Slot.COUNT];
            for (String line : lines.subList(1, lines.size())) {
                List<String> words = List.of(line.split(" ", -1));
                if (words.get(0).equals("shard")) {
                    shards.put(words.get(1), ShardRecord.parse(words.subList(1, words.size())));
                } else {
                    Claim claim = new Claim(words.get(2), Long.parseLong(words.get(3)));
                    SlotSet.parse(words.get(1)).stream().forEach(slot -> claims[slot] = claim);
                }
            }
            boolean whole = Stream.of(claims).allMatch(claim -> claim != null && shards.containsKey(claim.shard()))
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
        BitSet slots = new BitSet();
        IntStream.range(0, Slot.COUNT)
                .filter(slot -> claims[slot].shard().equals(shard))
                .forEach(slots::set);
        return new SlotSet(slots);
    }

    /** Rises whenever a slot changes hands. */
    long epoch() {
        return Stream.of(claims).mapToLong(Claim::version).max().orElseThrow();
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
            boolean concernsSelf =
                    heard.shard().equals(self) || claims[slot].shard().equals(self);
            if (heard.version() > claims[slot].version() && (!concernsSelf || arriving.has(slot))) {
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

    private String format() {
        StringBuilder lines = new StringBuilder(clusterId);
        shards.values().forEach(shard -> lines.append("\nshard ").append(shard.format()));
        for (int first = 0, end = 1; end <= Slot.COUNT; end++) {
            if (end == Slot.COUNT || !claims[end].equals(claims[first])) {
                lines.append("\nslots ").append(new SlotSet.Range(first, end - 1));
                lines.append(' ').append(claims[first].shard()).append(' ').append(claims[first].version());
                first = end;
            }
        }
        return lines.toString();
    }
}
