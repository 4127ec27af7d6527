package dev.lapse.cli.cluster;

import dev.lapse.bytes.Slot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Chooses which slots go where. A shard either gives or receives, and no slot moves twice. */
final class Plan {
    /** @param feedSlot of the shard's expiry feed, which moves only with its last slots */
    record Holding(String shard, BitSet slots, int feedSlot) {
        int size() {
            return slots.cardinality();
        }
    }

    record Move(String giver, String receiver, BitSet slots) {}

    private Plan() {}

    /** Leaves no shard with two slots more than another. */
    static List<Move> evening(List<Holding> shards) {
        int share = Slot.COUNT / shards.size();
        // The odd slots stay where that spares a whole move, or else one slot's move. Last comes a shard that is right
        // as it is.
        List<Holding> byClaim = shards.stream()
                .sorted(Comparator.comparing((Holding shard) -> shard.size() != share + 1)
                        .thenComparing(shard -> shard.size() <= share)
                        .thenComparing(shard -> shard.size() == share))
                .toList();
        return moves(shards, shard -> share + (byClaim.indexOf(shard) < Slot.COUNT % shards.size() ? 1 : 0));
    }

    /** Moves the slots of one shard only, to those that have fewest. */
    static List<Move> emptying(String leaver, List<Holding> shards) {
        Map<String, Integer> targets = new HashMap<>();
        List<Holding> others =
                shards.stream().filter(shard -> !shard.shard().equals(leaver)).toList();
        others.forEach(shard -> targets.put(shard.shard(), shard.size()));
        // Among equals, one that receives slots anyway.
        Comparator<Holding> need = Comparator.comparing((Holding shard) -> targets.getOrDefault(shard.shard(), 0))
                .thenComparing(Holding::size);
        for (int left = Slot.COUNT - others.stream().mapToInt(Holding::size).sum(); left > 0; left--) {
            targets.merge(Collections.min(others, need).shard(), 1, Integer::sum);
        }
        return moves(shards, shard -> targets.getOrDefault(shard.shard(), 0));
    }

    private static List<Move> moves(List<Holding> shards, ToIntFunction<Holding> target) {
        Map<String, Integer> lacking = new LinkedHashMap<>();
        shards.forEach(shard -> lacking.put(shard.shard(), target.applyAsInt(shard) - shard.size()));
        List<Move> moves = new ArrayList<>();
        for (Holding giver : shards) {
            BitSet kept = (BitSet) giver.slots().clone();
            for (Map.Entry<String, Integer> receiver : lacking.entrySet()) {
                int count = Math.min(kept.cardinality() - target.applyAsInt(giver), receiver.getValue());
                if (count > 0) {
                    BitSet slots = pick(kept, count, giver.feedSlot());
                    kept.andNot(slots);
                    receiver.setValue(receiver.getValue() - count);
                    moves.add(new Move(giver.shard(), receiver.getKey(), slots));
                }
            }
        }
        return moves;
    }

    /** From the end that is further from the feed, so that ranges stay whole where they can. */
    private static BitSet pick(BitSet from, int count, int feedSlot) {
        boolean all = count == from.cardinality();
        int[] free = from.stream().filter(slot -> all || slot != feedSlot).toArray();
        int first = from.get(0, feedSlot).cardinality() * 2 > free.length ? 0 : free.length - count;
        BitSet picked = new BitSet();
        Arrays.stream(free, first, first + count).forEach(picked::set);
        return picked;
    }
}
