package dev.lapse.simulation.quorum;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.lapse.simulation.Dice;
import dev.lapse.simulation.Promise;
import dev.lapse.simulation.quorum.Operation.Fate;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.Wire;
import dev.lapse.testing.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One seed's run: a quorum and an asynchronous replica go through spells of faults, and are healed after each. */
final class QuorumSimulation {
    private static final int SPELLS = 2;
    private static final int STEPS_PER_SPELL = 250;
    private static final int MAX_LATENESS_MILLIS = 40;
    /** In which a member hears an entry, and then saves the offset of its clock. */
    private static final int SAVING_MILLIS = 2200;

    private static final int CALM_STEP_MILLIS = 500;
    private static final int MAX_HEALING_MILLIS = 20_000;

    private final World world;
    private final Dice dice;
    private final History history;
    private TestQuorum quorum;
    private TestNode replica;
    private ColdStarts coldStarts;
    private Faults faults;
    private Clients clients;

    QuorumSimulation(long seed) {
        world = new World(seed);
        dice = new Dice(seed);
        history = new History(world);
        world.consensus().traceTo(history::note);
    }

    List<String> history() {
        return history.lines();
    }

    void run() {
        try (world) {
            found();
            for (int spell = 0; spell < SPELLS; spell++) {
                pass(SAVING_MILLIS);
                coldStarts.noteCalm();
                faults.beginSpell();
                int faultOneIn = dice.nextInt(8, 40);
                for (int step = 0; step < STEPS_PER_SPELL; step++) {
                    step(faultOneIn);
                    observe();
                }
                heal();
            }
            conclude();
        }
    }

    private void found() {
        String[] directives = {
            "--counted-prefixes", "lock:",
            "--expiry-feed-prefixes", "lock:",
            "--notify-keyspace-events", "Ks",
            "--quorum-snapshot-min-size", String.valueOf(500 * dice.upTo(100))
        };
        if (dice.oneIn(8)) {
            quorum = world.startQuorumOn(List.of(diskOfSingleServer()), directives);
        } else {
            quorum = world.startQuorum(dice.oneIn(4) ? 5 : 3, directives);
            quorum.primary().connect().run(Clients.SETUP);
        }
        replica = world.start("--notify-keyspace-events", "Ks");
        coldStarts = new ColdStarts(quorum);
        faults = new Faults(world, quorum, replica, dice, history, coldStarts);
        clients = new Clients(quorum, replica, dice, history);
        faults.follow(dice.among(quorum.nodes()));
        quorum.nodes().stream().filter(node -> dice.nextBoolean()).forEach(faults::stepClock);
    }

    private FakeDisk diskOfSingleServer() {
        TestNode single = world.startOn(new FakeDisk(new ManualClock()));
        single.connect().run(Clients.SETUP).run("SAVE");
        single.stop();
        return single.disk();
    }

    private void step(int faultOneIn) {
        if (dice.oneIn(faultOneIn)) {
            if (dice.oneIn(6)) {
                quorum.leader().ifPresent(this::readBehindAnHeir);
            } else {
                faults.strike();
            }
        } else if (dice.oneIn(20)) {
            faults.relent();
        } else {
            switch (dice.nextInt(8)) {
                case 0, 1, 2, 3 -> clients.act();
                case 4, 5 -> pass(dice.upTo(1500));
                default -> creep();
            }
        }
    }

    /** Left to chance, a deposed primary would take a write first, and hold every later read behind that. */
    private void readBehindAnHeir(TestNode deposed) {
        pass(dice.upTo(CALM_STEP_MILLIS));
        faults.depose(deposed);
        pass(dice.upTo(CALM_STEP_MILLIS));
        quorum.leader().ifPresent(clients::writeOn);
        pass(dice.upTo(CALM_STEP_MILLIS));
        clients.readOn(deposed);
    }

    /** Does a part of what could be done at this instant, so that the next fault finds the rest half done. */
    private void creep() {
        for (Wire wire : world.wires()) {
            if (!dice.oneIn(4)) {
                wire.deliver(dice.oneIn(4) ? dice.upTo(200) : Integer.MAX_VALUE);
            }
        }
        quorum.nodes().stream().filter(node -> !dice.oneIn(3)).forEach(TestNode::turn);
        if (dice.nextBoolean()) {
            world.consensus().step();
        }
    }

    /** Clients note each reply in the millisecond in which it comes. */
    private void pass(int millis) {
        for (long left = millis; left > 0; ) {
            long step = Math.min(
                    left, Math.max(dice.upTo(MAX_LATENESS_MILLIS), NANOSECONDS.toMillis(world.settle() - 1) + 1));
            observe();
            world.jump(step);
            left -= step;
        }
        world.settle();
        observe();
    }

    private void observe() {
        clients.listen();
        if (coldStarts.isLeaderGuessing()) {
            clients.excuseEarlyExpiry();
        }
    }

    private void heal() {
        faults.heal();
        await(() -> "Clients still wait", () -> !clients.areWaiting());
        await(() -> "No write is acknowledged", () -> quorum.leader().isPresent() && acknowledgesWrite());
        faults.follow(dice.among(quorum.voters()));
        await(() -> "Their data differs: " + digests(), this::haveConverged);
    }

    private boolean acknowledgesWrite() {
        Operation<?> write = clients.writeOn(quorum.primary());
        do {
            pass(MAX_LATENESS_MILLIS);
        } while (clients.areWaiting());
        return write.fate == Fate.ANSWERED;
    }

    private void conclude() {
        pass(Locks.MAX_MILLIS + 1);
        await(() -> "Their data differs: " + digests(), this::haveConverged);
        List<Operation<?>> reads = new ArrayList<>();
        quorum.voters().forEach(member -> reads.addAll(clients.readAllOn(member)));
        await(() -> "Clients still wait", () -> !clients.areWaiting());
        reads.forEach(read -> Promise.CONVERGENCE.require(read.fate == Fate.ANSWERED, read::toString));
        TestClient onPrimary = quorum.primary().connect().run("SELECT " + Locks.DATABASE);
        Promise.PROMPT_EXPIRY.requireEqual(0L, onPrimary.call("KEYCOUNT lock:"), "The locks that are left");
        clients.check(onPrimary);
    }

    private void await(Supplier<String> complaint, BooleanSupplier condition) {
        long start = history.millis();
        do {
            Promise.CONVERGENCE.require(history.millis() - start < MAX_HEALING_MILLIS, complaint);
            faults.bootStopped();
            pass(CALM_STEP_MILLIS);
        } while (!condition.getAsBoolean());
    }

    private boolean haveConverged() {
        Map<Integer, Object> digests = digests();
        return digests.values().stream().allMatch(digest -> digest instanceof String)
                && digests.values().stream().distinct().count() == 1;
    }

    private Map<Integer, Object> digests() {
        Map<Integer, Object> digests = new TreeMap<>();
        Stream.concat(quorum.voters().stream(), Stream.of(replica)).forEach(node -> {
            TestClient client = node.connect().send("DEBUG DIGEST");
            List<Object> replies = client.replies();
            digests.put(node.port(), replies.isEmpty() ? replies : replies.get(0));
            client.wire().close();
        });
        return digests;
    }
}
