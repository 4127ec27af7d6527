package dev.lapse.simulation.quorum;

import dev.lapse.simulation.Dice;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.Odds;
import dev.lapse.testing.Odds.Delay;
import dev.lapse.testing.Odds.Mishap;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.Wire;
import dev.lapse.testing.World;
import java.util.List;
import java.util.stream.Stream;

/** All that goes wrong with a quorum, and all that its operator does to it. */
final class Faults {
    private static final int MAX_NODES = 6;
    private static final int MAX_CLOCK_STEP_MILLIS = 100_000;

    private final World world;
    private final TestQuorum quorum;
    private final TestNode replica;
    private final Dice dice;
    private final History history;
    private final ColdStarts coldStarts;
    private final boolean hasLoneFounder;

    /** A wiped member has no vote for a time, so a second wipe or a removal could take the majority for good. */
    private boolean mayWipe;

    private boolean mayChangeMembers;

    Faults(World world, TestQuorum quorum, TestNode replica, Dice dice, History history, ColdStarts coldStarts) {
        this.coldStarts = coldStarts;
        this.world = world;
        this.quorum = quorum;
        this.replica = replica;
        this.dice = dice;
        this.history = history;
        hasLoneFounder = quorum.nodes().size() == 1;
    }

    /** Each spell has its own mix, so that some are calm enough for long chains of events. */
    void beginSpell() {
        mayWipe = !hasLoneFounder && quorum.voters().size() >= 3 && dice.oneIn(4);
        mayChangeMembers = !mayWipe;
        Odds odds = quorum.odds();
        for (Mishap mishap : Mishap.values()) {
            double most = switch (mishap) {
                case LOST_ENTRY, FAILED_READ_INDEX, UNREAD_ENTRY, NEEDLESS_SNAPSHOT, PROGRESS_IN_A_TURN -> 0.1;
                default -> 1;
            };
            odds.chance(mishap, dice.nextBoolean() ? dice.nextDouble(most) : 0);
        }
        for (Delay delay : Delay.values()) {
            switch (delay) {
                case ELECTION, DOUBT -> odds.delay(delay, 100, dice.nextInt(200, 2500));
                default -> odds.delay(delay, 0, dice.oneIn(4) ? 0 : dice.upTo(400));
            }
        }
    }

    void strike() {
        TestNode victim = dice.nextBoolean() ? dice.among(quorum.nodes()) : likelyPrimary();
        if (!victim.isRunning()) {
            boot(victim);
            return;
        }
        switch (dice.nextInt(24)) {
            case 0, 1, 2 -> isolate(victim);
            case 3, 4 -> note(victim, "is paused").pause();
            case 5, 6 -> crash(victim, dice.nextBoolean());
            case 7 -> cutAllPower();
            case 8, 9, 10 -> elect(dice.among(quorum.voters()));
            case 11, 12 -> stepClock(dice.oneIn(5) ? replica : victim);
            case 13 -> tell(likelyPrimary(), "QUORUM HANDOVER");
            case 14 -> tell(likelyPrimary(), "QUORUM HANDOVER " + victim.address());
            case 15, 16, 17 -> changeMembers(victim);
            case 18 -> tell(victim, dice.nextBoolean() ? "SHUTDOWN" : "BGSAVE");
            case 19 -> note(victim, "has its workers stalled").stallWorkers(true);
            case 20 -> note(victim, "has a disk that begins to fail").disk().failAfter(dice.nextInt(8));
            case 21 -> {
                history.note("commits are held");
                quorum.holdCommits();
            }
            case 22 -> follow(victim);
            default -> {
                history.note("the replica's links are cut");
                replica.links().forEach(Wire::close);
            }
        }
    }

    /** Replaces a primary, if the others can, and does not tell it. */
    void depose(TestNode primary) {
        world.consensus().partition(List.of(note(primary, "is cut off").port()));
        List<TestNode> followers = quorum.followers();
        if (!followers.isEmpty()) {
            elect(dice.among(followers));
        }
    }

    /** Ends some of what is wrong. */
    void relent() {
        quorum.nodes().stream().filter(node -> dice.nextBoolean()).forEach(this::mend);
        if (dice.nextBoolean()) {
            reconnect();
        }
    }

    void heal() {
        history.note("all heal");
        quorum.odds().reset();
        quorum.nodes().forEach(this::mend);
        reconnect();
    }

    /** A shutdown that was asked for in the spell may end after it. */
    void bootStopped() {
        quorum.nodes().stream().filter(node -> !node.isRunning()).forEach(this::boot);
    }

    void follow(TestNode member) {
        tell(replica, "REPLICAOF 127.0.0.1 " + member.port());
    }

    void stepClock(TestNode node) {
        int millis = dice.upTo(MAX_CLOCK_STEP_MILLIS) * (dice.nextBoolean() ? 1 : -1);
        note(node, "has its clock stepped by " + millis + " ms").clock().step(millis);
        if (millis > 0) {
            coldStarts.noteStepForward(node);
        }
    }

    TestNode likelyPrimary() {
        return quorum.leader().orElseGet(() -> dice.among(quorum.nodes()));
    }

    private void reconnect() {
        history.note("partitions end, and commits are let through");
        world.consensus().heal();
        quorum.releaseCommits();
    }

    private void mend(TestNode node) {
        node.disk().repair();
        node.stallWorkers(false);
        if (!node.isRunning()) {
            boot(node);
        } else if (node.isPaused()) {
            note(node, "resumes").resume();
        }
    }

    private void boot(TestNode node) {
        node.disk().repair();
        note(node, "boots").boot();
        coldStarts.noteBoot(node);
    }

    private void isolate(TestNode victim) {
        List<Integer> ports = Stream.of(victim, dice.oneIn(3) ? dice.among(quorum.nodes()) : victim)
                .map(TestNode::port)
                .distinct()
                .toList();
        history.note(ports + " are cut off");
        world.consensus().partition(ports);
        if (dice.oneIn(3)) {
            elect(dice.among(quorum.voters()));
        }
    }

    private void elect(TestNode heir) {
        if (heir.isRunning() && quorum.canElect(heir)) {
            int inherited = dice.nextBoolean() ? 0 : dice.nextInt(quorum.uncommittedEntries() + 1);
            history.note(
                    "an election, with " + inherited + " of " + quorum.uncommittedEntries() + " entries inherited");
            quorum.elect(heir, inherited);
        }
    }

    private void crash(TestNode node, boolean losesPower) {
        FakeDisk disk = node.disk();
        note(node, losesPower ? "loses power" : "is killed")
                .crash(losesPower ? disk.afterPowerCut(dice) : disk.afterKill());
        if (dice.oneIn(3)) {
            boot(node);
        }
    }

    private void cutAllPower() {
        if (dice.oneIn(3)) {
            quorum.nodes().stream().filter(TestNode::isRunning).forEach(node -> crash(node, true));
        }
    }

    private void changeMembers(TestNode victim) {
        List<TestNode> outsiders = quorum.nodes().stream()
                .filter(node -> !quorum.voters().contains(node))
                .toList();
        if (mayWipe) {
            mayWipe = false;
            note(victim, "is wiped").crash(new FakeDisk(victim.clock()));
        } else if (!mayChangeMembers) {
            return;
        } else if (quorum.voters().size() > dice.nextInt(1, 5)) {
            tell(likelyPrimary(), "QUORUM REMOVE " + dice.among(quorum.voters()).address());
        } else if (!outsiders.isEmpty() && dice.nextBoolean()) {
            tell(likelyPrimary(), "QUORUM ADD " + dice.among(outsiders).address());
        } else if (quorum.nodes().size() < MAX_NODES) {
            tell(likelyPrimary(), "QUORUM ADD " + quorum.startNewcomer().address());
        }
    }

    /** The operator does not wait for the answer. */
    private void tell(TestNode node, String line) {
        note(node, "is told " + line).connect().send(line);
    }

    private TestNode note(TestNode node, String event) {
        history.note(node.port() + " " + event);
        return node;
    }
}
