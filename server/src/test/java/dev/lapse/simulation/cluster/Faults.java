package dev.lapse.simulation.cluster;

import dev.lapse.simulation.Dice;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.Odds;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.Wire;
import java.util.List;

/** All that goes wrong with the shards, and between them. */
final class Faults {
    private static final int MAX_CLOCK_STEP_MILLIS = 100_000;

    /** Enough to end a slice of gathering, loading or merging after a few keys. */
    private static final long SLOW_READING_NANOS = 300_000;

    private final Fleet fleet;
    private final Dice dice;

    Faults(Fleet fleet) {
        this.fleet = fleet;
        this.dice = fleet.dice;
    }

    void beginSpell() {
        Odds odds = fleet.world.consensus().odds();
        for (Odds.Mishap mishap : Odds.Mishap.values()) {
            double most = switch (mishap) {
                case INHERITED_ENTRIES, STRAY_ENTRIES, FORGOTTEN_COMMITS -> 1;
                default -> 0.03;
            };
            odds.chance(mishap, dice.nextBoolean() ? dice.nextDouble(most) : 0);
        }
        for (Odds.Delay delay : Odds.Delay.values()) {
            switch (delay) {
                case ELECTION, DOUBT -> odds.delay(delay, 100, dice.nextInt(200, 2500));
                default -> odds.delay(delay, 0, dice.oneIn(4) ? 0 : dice.upTo(100));
            }
        }
    }

    void strike() {
        TestQuorum shard = dice.among(fleet.shards);
        TestNode anyone = dice.among(shard.nodes());
        TestNode victim = dice.oneIn(3) ? anyone : shard.leader().orElse(anyone);
        if (!victim.isRunning()) {
            mend(victim);
            return;
        }
        switch (dice.nextInt(16)) {
            case 0, 1 -> crash(victim, dice.nextBoolean());
            case 2 -> shard.nodes().stream().filter(TestNode::isRunning).forEach(node -> crash(node, true));
            case 3 -> note(victim, "is paused").pause();
            case 4 ->
                fleet.world
                        .consensus()
                        .partition(List.of(note(victim, "is isolated").port()));
            case 5, 6 -> elect(shard, anyone);
            case 7 -> note(victim, "hands over").connect().send("QUORUM HANDOVER");
            case 8, 9 -> note(victim, "has its links cut").links().forEach(Wire::close);
            case 10 -> note(victim, "has its questions stalled").links().forEach(link -> link.hold(true));
            case 11 ->
                note(victim, "has its answers stalled")
                        .links()
                        .forEach(link -> link.peer().hold(true));
            case 12 -> {
                note(victim, "has its shard cut off");
                fleet.cutOff.add(shard);
            }
            case 13 -> note(victim, "is slow").clock().advanceOnEachReading(SLOW_READING_NANOS);
            case 14 -> note(victim, "has its workers stalled").stallWorkers(true);
            default -> {
                int millis = dice.upTo(MAX_CLOCK_STEP_MILLIS) * (dice.nextBoolean() ? 1 : -1);
                note(victim, "has its clock stepped by " + millis + " ms")
                        .clock()
                        .step(millis);
            }
        }
    }

    /** Ends most of what is wrong. */
    void relent() {
        fleet.nodes.stream().filter(node -> !dice.oneIn(4)).forEach(this::mend);
        if (!dice.oneIn(4)) {
            reconnect();
        }
    }

    void heal() {
        fleet.world.consensus().odds().reset();
        fleet.nodes.forEach(this::mend);
        reconnect();
    }

    private void reconnect() {
        fleet.note("partitions and stalls end");
        fleet.world.consensus().heal();
        fleet.cutOff.clear();
        fleet.world.wires().forEach(wire -> wire.hold(false));
    }

    private void mend(TestNode node) {
        node.stallWorkers(false);
        node.clock().advanceOnEachReading(0);
        if (!node.isRunning()) {
            note(node, "boots").boot();
        } else if (node.isPaused()) {
            note(node, "resumes").resume();
        }
    }

    private void elect(TestQuorum shard, TestNode heir) {
        if (heir.isRunning() && shard.canElect(heir)) {
            shard.elect(note(heir, "stands for election"), dice.nextInt(shard.uncommittedEntries() + 1));
        }
    }

    private void crash(TestNode node, boolean losesPower) {
        FakeDisk disk = node.disk();
        note(node, losesPower ? "loses power" : "is killed")
                .crash(losesPower ? disk.afterPowerCut(dice) : disk.afterKill());
        if (dice.oneIn(3)) {
            mend(node);
        }
    }

    private TestNode note(TestNode node, String event) {
        fleet.note(node.port() + " " + event);
        return node;
    }
}
