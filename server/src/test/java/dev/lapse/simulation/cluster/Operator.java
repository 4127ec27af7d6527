package dev.lapse.simulation.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.cluster.ClusterStatus;
import dev.lapse.cluster.SlotSet;
import dev.lapse.simulation.Dice;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Moves slots, and takes shards out and in again. It waits for no answer, so its orders may clash or be refused. */
final class Operator {
    private final Fleet fleet;
    private final Dice dice;
    private final List<String> ids;
    private final List<Integer> busySlots;

    Operator(Fleet fleet, List<String> tags) {
        this.fleet = fleet;
        this.dice = fleet.dice;
        ids = fleet.shards.stream()
                .map(shard -> (String) fleet.ask(shard.primary(), "CLUSTER", "MYSHARDID"))
                .toList();
        busySlots = tags.stream().map(tag -> Slot.of(Bytes.of(tag))).toList();
    }

    void act() {
        TestQuorum shard = dice.among(fleet.shards);
        TestQuorum other = dice.among(
                fleet.shards.stream().filter(each -> !each.equals(shard)).toList());
        Fleet.primaryOf(shard).ifPresent(primary -> {
            List<SlotSet.Range> owned = slotsOf(primary);
            if (owned.isEmpty()) {
                tell(primary, dice.oneIn(3) ? "CLUSTER LEAVE" : meet(other));
            } else if (!isGiving(other) || dice.oneIn(20)) {
                List<SlotSet.Range> some = busySlots.stream()
                        .filter(slot -> contains(owned, slot) && dice.nextBoolean())
                        .map(slot -> new SlotSet.Range(slot, slot))
                        .toList();
                tell(primary, move(some.isEmpty() || dice.oneIn(5) ? owned : some, other));
            }
        });
    }

    /** In a calm cluster: the next step to have the receiver own every slot. Returns whether it does. */
    boolean gatherAt(TestQuorum receiver) {
        Optional<TestQuorum> giver = fleet.shards.stream()
                .filter(shard ->
                        !shard.equals(receiver) && !slotsOf(shard.primary()).isEmpty())
                .findFirst();
        giver.ifPresent(shard -> {
            tell(receiver.primary(), meet(shard));
            tell(shard.primary(), move(slotsOf(shard.primary()), receiver));
        });
        return giver.isEmpty();
    }

    static boolean contains(List<SlotSet.Range> ranges, int slot) {
        return ranges.stream().anyMatch(range -> range.first() <= slot && slot <= range.last());
    }

    /** Two shards that give to each other both wait for 30 s, in which a run would move nothing. */
    private static boolean isGiving(TestQuorum shard) {
        return Fleet.primaryOf(shard)
                .filter(primary -> primary.node().cluster().status().move() != null)
                .isPresent();
    }

    private static List<SlotSet.Range> slotsOf(TestNode primary) {
        return primary.node().cluster().status().shards().stream()
                .filter(ClusterStatus.Shard::own)
                .flatMap(own -> own.slots().ranges().stream())
                .toList();
    }

    private String meet(TestQuorum shard) {
        return "CLUSTER MEET 127.0.0.1 " + dice.among(shard.nodes()).port();
    }

    private String move(List<SlotSet.Range> ranges, TestQuorum receiver) {
        return "CLUSTER MOVESLOTS " + ids.get(fleet.shards.indexOf(receiver))
                + ranges.stream()
                        .map(range -> " " + range.first() + " " + range.last())
                        .collect(Collectors.joining());
    }

    private void tell(TestNode node, String line) {
        fleet.note(node.port() + " is told " + line);
        node.connect().send(line);
    }
}
