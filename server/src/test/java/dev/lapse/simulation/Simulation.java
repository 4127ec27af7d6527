package dev.lapse.simulation;

import dev.lapse.testing.Wire;
import dev.lapse.testing.World;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One seed's run: a primary, two replicas and a chain go through spells of faults, and are healed after each. */
final class Simulation {
    private static final int NODES = 4;
    private static final int SPELLS = 2;
    private static final int STEPS_PER_SPELL = 150;
    private static final int MAX_SKEW_MILLIS = 10_000;
    private static final int MAX_ROUNDS = 1000;
    private static final int CALM_STEP_MILLIS = 550;
    private static final int MAX_HEALING_MILLIS = 30_000;

    /** A promoted node's time slews, by half a millisecond between two samples, and each link of a chain rounds. */
    private static final int TIME_TOLERANCE_MILLIS = 5;

    private final World world;
    private final Dice dice;
    private final Writes writes;
    private final List<Member> members = new ArrayList<>();
    private final List<String> trace = new ArrayList<>();

    Simulation(long seed) {
        world = new World(seed);
        dice = new Dice(seed);
        writes = new Writes(dice);
    }

    /** What has happened so far. */
    List<String> trace() {
        return trace;
    }

    void run() {
        Streams streams = new Streams();
        Stream.generate(() -> new Member(world, dice, streams, trace::add))
                .limit(NODES)
                .forEach(members::add);
        for (Member member : members) {
            member.greet();
            if (dice.nextBoolean()) {
                stepClock(member);
            }
        }
        arrangeUnder(members.get(0));
        settle();
        for (int spell = 0; spell < SPELLS; spell++) {
            int faultOneIn = dice.nextInt(2, 12);
            // Faults that interact have to meet on one node, so half of the steps go to the same.
            Member victim = dice.among(members);
            for (int step = 0; step < STEPS_PER_SPELL; step++) {
                step(dice.nextBoolean() ? victim : dice.among(members), faultOneIn);
            }
            heal();
        }
        for (Member member : members) {
            member.crash(dice.nextBoolean());
            member.restart();
        }
    }

    private void step(Member member, int faultOneIn) {
        if (!member.node().isRunning()) {
            if (dice.oneIn(3)) {
                member.restart();
            }
        } else if (dice.oneIn(faultOneIn)) {
            disturb(member);
        } else {
            carryOn(member);
        }
    }

    private void carryOn(Member member) {
        switch (dice.nextInt(10)) {
            case 0, 1, 2, 3 -> write();
            case 4, 5 -> pass(dice.upTo(1500));
            case 6 -> round(dice.nextBoolean());
            default -> {
                deliverSome();
                workSome(member);
                member.read();
            }
        }
    }

    private void disturb(Member member) {
        switch (dice.nextInt(22)) {
            case 0, 1, 2 -> crash(member);
            case 3 -> member.shutDown();
            case 4 -> member.promote();
            case 5 -> replacePrimary(member);
            case 6, 7 -> follow(member, dice.among(members));
            case 8 -> member.tell("FAILOVER TIMEOUT 500");
            case 9 -> stepClock(member);
            case 10 -> member.sweep(dice.oneIn(3));
            case 11, 14 -> member.tell(dice.oneIn(3) ? "BGSAVE" : "BGREWRITEAOF");
            case 12 -> member.secure();
            case 13, 15 -> settle();
            case 16, 17 -> stallWorkers(member);
            case 18, 19 -> member.leave(dice.among(List.of(Room.Level.values())));
            default -> disturbLink(member);
        }
    }

    private void write() {
        List<Member> primaries = members.stream().filter(Member::isPrimary).toList();
        if (!primaries.isEmpty()) {
            Member primary = dice.among(primaries);
            if (dice.oneIn(12)) {
                primary.awaitJob();
            } else {
                primary.write(writes.draw());
            }
        }
    }

    private void crash(Member member) {
        if (dice.nextBoolean()) {
            member.beginToDie();
            workSome(member);
            member.write(writes.draw());
        }
        if (member.node().isRunning()) {
            member.crash(dice.nextBoolean());
        }
    }

    /** As Sentinel would, except that any node may be chosen. The old primary is told too, if it is up. */
    private void replacePrimary(Member heir) {
        heir.promote();
        arrangeUnder(heir);
    }

    /** Each of the others follows the primary, or one that was placed before it. */
    private void arrangeUnder(Member primary) {
        List<Member> placed = new ArrayList<>(List.of(primary));
        for (Member member : running()) {
            if (!member.equals(primary)) {
                follow(member, dice.nextBoolean() ? primary : dice.among(placed));
                placed.add(member);
            }
        }
    }

    private static void follow(Member replica, Member primary) {
        if (!replica.equals(primary)) {
            replica.tell("REPLICAOF 127.0.0.1 " + primary.node().port());
        }
    }

    private void disturbLink(Member member) {
        List<Wire> links = member.node().links();
        if (links.isEmpty()) {
            return;
        }
        Wire link = dice.among(links);
        boolean cut = dice.nextBoolean();
        trace.add(member.node().port() + (cut ? " has a link cut" : " has a link stalled"));
        if (cut) {
            link.close();
        } else {
            (dice.oneIn(3) ? link : link.peer()).hold(true);
        }
    }

    private void stallWorkers(Member member) {
        boolean stalled = !dice.oneIn(3);
        trace.add(member.node().port() + (stalled ? " has its workers stalled" : " has its workers back"));
        member.stallWorkers(stalled);
    }

    private void stepClock(Member member) {
        int millis = dice.upTo(MAX_SKEW_MILLIS) * (dice.nextBoolean() ? 1 : -1);
        trace.add(member.node().port() + " has its clock stepped by " + millis + " ms");
        member.node().clock().step(millis);
    }

    private void pass(int millis) {
        trace.add(millis + " ms pass");
        world.jump(millis);
    }

    private void deliverSome() {
        for (Wire wire : world.wires()) {
            if (!dice.oneIn(4)) {
                wire.deliver(dice.oneIn(3) ? dice.upTo(200) : Integer.MAX_VALUE);
            }
        }
        if (dice.oneIn(20)) {
            releaseLinks();
        }
    }

    private void releaseLinks() {
        world.wires().forEach(wire -> wire.hold(false));
    }

    private void workSome(Member member) {
        for (int tasks = dice.nextInt(4); tasks > 0; tasks--) {
            member.work();
        }
    }

    /** Delivers everything and gives each node a turn. Returns whether there may be more to do at this instant. */
    private boolean round(boolean withWorkers) {
        boolean busy = deliverAll();
        for (Member member : running()) {
            while (withWorkers && member.work()) {
                busy = true;
            }
            busy |= member.read();
        }
        return deliverAll() || busy;
    }

    private boolean deliverAll() {
        boolean any = false;
        for (Wire wire : world.wires()) {
            any |= wire.deliver(Integer.MAX_VALUE);
        }
        return any;
    }

    private void settle() {
        trace.add("all settle");
        for (int rounds = 0; round(true) || running().stream().anyMatch(Member::work); rounds++) {
            Promise.CONVERGENCE.require(rounds < MAX_ROUNDS, () -> "They never come to rest");
        }
    }

    private void heal() {
        trace.add("all heal");
        releaseLinks();
        members.forEach(member -> member.stallWorkers(false));
        settle();
        running().forEach(member -> member.tell("SHUTDOWN ABORT"));
        running().forEach(member -> member.tell("FAILOVER ABORT"));
        members.stream().filter(member -> !member.node().isRunning()).forEach(Member::restart);
        settle();
        Member primary = dice.among(members);
        replacePrimary(primary);
        settle();
        List<Runnable> syncs = members.stream().map(Member::expectSync).toList();
        for (int millis = 0; millis < 1000 || !haveConverged(primary); millis += CALM_STEP_MILLIS) {
            Promise.CONVERGENCE.require(millis < MAX_HEALING_MILLIS, () -> "They stand at " + standings());
            pass(CALM_STEP_MILLIS);
            settle();
        }
        syncs.forEach(Runnable::run);
    }

    private boolean haveConverged(Member primary) {
        return members.stream()
                .allMatch(member -> member.seen().isAtSamePlaceAs(primary.seen())
                        && member.seen().data().equals(primary.seen().data())
                        && Math.abs(member.now() - primary.now()) <= TIME_TOLERANCE_MILLIS);
    }

    private List<String> standings() {
        return members.stream()
                .map(member -> member.seen().place() + " at time " + member.now())
                .toList();
    }

    private List<Member> running() {
        return members.stream().filter(member -> member.node().isRunning()).toList();
    }
}
