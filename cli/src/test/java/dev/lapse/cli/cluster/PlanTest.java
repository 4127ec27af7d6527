package dev.lapse.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Slot;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanTest {
    private final Random random = new Random(1);
    private final Map<String, BitSet> slots = new LinkedHashMap<>();
    private final Map<String, Integer> feeds = new HashMap<>();

    @Test
    void aNewShardGetsItsShareByOneMoveFromEachOther() {
        own("0", 0, Slot.COUNT);
        for (int size = 2; size <= 20; size++) {
            String added = String.valueOf(size);
            slots.put(added, new BitSet());
            List<Plan.Move> moves = Plan.evening(holdings());

            assertThat(moves).hasSize(size - 1).allMatch(move -> move.receiver().equals(added));
            for (int made = 0; made < moves.size(); made++) {
                assertThat(Plan.evening(holdings())).as("after an interruption").hasSize(moves.size() - made);
                apply(moves.get(made));
            }
            assertThat(slots.get(added).cardinality()).isEqualTo(Slot.COUNT / size);
            assertEven();
        }
    }

    @Test
    void anyShardCanGoAndOnlyItsSlotsMove() {
        IntStream.range(0, 16).forEach(shard -> own("s" + shard, shard * 1024, (shard + 1) * 1024));
        while (slots.size() > 1) {
            String leaver = List.copyOf(slots.keySet()).get(random.nextInt(slots.size()));
            List<Plan.Move> moves = Plan.emptying(leaver, holdings());

            assertThat(moves)
                    .hasSize(slots.size() - 1)
                    .allMatch(move -> move.giver().equals(leaver));
            moves.forEach(this::apply);
            assertThat(slots.remove(leaver).cardinality()).isZero();
            assertEven();
        }
    }

    @Test
    void aLeaversSlotsGoToThoseWithFewest() {
        own("large", 0, 12_000);
        own("small", 12_000, 13_000);
        own("leaver", 13_000, Slot.COUNT);

        assertThat(Plan.emptying("leaver", holdings()))
                .containsExactly(new Plan.Move("leaver", "small", slots.get("leaver")));
    }

    private void own(String shard, int first, int end) {
        slots.computeIfAbsent(shard, unused -> new BitSet()).set(first, end);
        feeds.put(shard, random.nextInt(first, end));
    }

    private List<Plan.Holding> holdings() {
        return slots.entrySet().stream()
                .map(shard -> new Plan.Holding(shard.getKey(), shard.getValue(), feeds.getOrDefault(shard.getKey(), 0)))
                .toList();
    }

    /** By the rules of {@code CLUSTER MOVESLOTS}. */
    private void apply(Plan.Move move) {
        BitSet kept = slots.get(move.giver());
        assertThat(move.slots().stream().allMatch(kept::get)).isTrue();
        kept.andNot(move.slots());
        assertThat(kept.isEmpty() || kept.get(feeds.get(move.giver())))
                .as("the feed goes last")
                .isTrue();
        slots.get(move.receiver()).or(move.slots());
        feeds.putIfAbsent(
                move.receiver(),
                move.slots().stream().toArray()[random.nextInt(move.slots().cardinality())]);
    }

    private void assertEven() {
        int share = Slot.COUNT / slots.size();
        assertThat(slots.values())
                .allSatisfy(own -> assertThat(own.cardinality()).isBetween(share, share + 1));
    }
}
