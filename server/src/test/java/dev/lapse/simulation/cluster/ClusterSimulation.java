package dev.lapse.simulation.cluster;

import dev.lapse.simulation.Dice;
import dev.lapse.simulation.Promise;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One seed's run: two or three shards move slots through spells of faults, and are healed after each. */
final class ClusterSimulation {
    private static final List<String> TAGS = List.of("{a}", "{b}", "{c}", "{d}");
    private static final int SPELLS = 2;
    private static final int STEPS_PER_SPELL = 1200;
    private static final int MAX_SKEW_MILLIS = 600_000;
    private static final int MAX_ROUNDS_AT_AN_INSTANT = 100_000;
    private static final int CALM_STEP_MILLIS = 300;

    /** A move to a shard that has left, or that is giving slots itself, is given up after 30 s. */
    private static final int MAX_HEALING_MILLIS = 60_000;

    private final Fleet fleet;
    private final Dice dice;
    private final Faults faults;
    private final List<Subject> subjects = new ArrayList<>();
    private final List<Lock> locks = new ArrayList<>();
    private final int keysPerTag;
    private final Census census;
    private Operator operator;

    ClusterSimulation(long seed) {
        fleet = new Fleet(seed);
        dice = fleet.dice;
        faults = new Faults(fleet);
        keysPerTag = dice.upTo(300);
        census = new Census(fleet, TAGS, keysPerTag);
    }

    List<String> history() {
        return fleet.history();
    }

    int moves() {
        return census.moves();
    }

    void run() {
        try (fleet.world) {
            found();
            for (int spell = 0; spell < SPELLS; spell++) {
                faults.beginSpell();
                int faultOneIn = dice.nextInt(40, 300);
                for (int step = 0; step < STEPS_PER_SPELL; step++) {
                    step(faultOneIn);
                }
                faults.heal();
                awaitCalm();
            }
            conclude();
        }
    }

    private void found() {
        String[] directives = {
            "--cluster-enabled",
            "yes",
            "--counted-prefixes",
            String.join(" ", TAGS),
            "--expiry-feed-prefixes",
            "lock:",
            "--quorum-snapshot-min-size",
            String.valueOf(2000 * dice.upTo(50))
        };
        fleet.startShard(3, directives);
        fleet.startShard(3, directives);
        if (dice.nextBoolean()) {
            fleet.startShard(dice.nextBoolean() ? 1 : 3, directives);
        }
        for (TestQuorum shard : fleet.shards) {
            long skewNanos = dice.oneIn(3) ? 0 : TimeUnit.MILLISECONDS.toNanos(dice.upTo(MAX_SKEW_MILLIS));
            shard.nodes().forEach(node -> node.clock().advanceNanos(skewNanos));
        }
        fleet.world.advance(300);
        TestNode founder = fleet.shards.get(0).primary();
        fleet.shards.forEach(shard -> shard.primary().connect().run("CLUSTER MEET 127.0.0.1 " + founder.port()));
        fleet.world.advance(1000);
        operator = new Operator(fleet, TAGS);
        for (String tag : TAGS) {
            founder.connect()
                    .run(IntStream.range(0, keysPerTag)
                            .mapToObj(number -> " " + tag + number + " v")
                            .collect(Collectors.joining("", "MSET", "")));
            locks.add(new Lock(fleet, census, "lock:" + tag, false));
            locks.add(new Lock(fleet, census, "fields:" + tag, true));
            subjects.add(new Register(fleet, "counter:" + tag, false));
            subjects.add(new Jobs(fleet, "jobs:" + tag));
        }
        subjects.addAll(locks);
        if (dice.oneIn(3)) {
            subjects.add(new Register(fleet, "large:" + TAGS.get(0), true));
        }
        census.take();
    }

    /** The few rounds in which a slot changes hands get more than their share of faults, and of those that last. */
    private void step(int faultOneIn) {
        if (dice.oneIn(census.isChangingHands() ? faultOneIn / 6 : faultOneIn)) {
            faults.strike();
            pass(census.isChangingHands() && dice.oneIn(3) ? dice.nextInt(6000) : 0);
        } else if (dice.oneIn(70)) {
            faults.relent();
        } else if (dice.oneIn(30)) {
            operator.act();
        } else if (dice.oneIn(100)) {
            pass(dice.nextInt(dice.oneIn(8) ? 12_000 : 1500));
        } else if (dice.oneIn(2)) {
            Subject subject = dice.among(subjects);
            if (subject.caller.isIdle()) {
                subject.act();
            }
        }
        long idleNanos = round();
        if (idleNanos > 0 || dice.oneIn(4)) {
            fleet.world.jump(Math.min(dice.upTo(100), millisIn(idleNanos)));
        }
    }

    private long round() {
        long idleNanos = fleet.round();
        census.take();
        subjects.forEach(Subject::listen);
        return idleNanos;
    }

    private void pass(long millis) {
        long end = fleet.millis() + millis;
        for (int rounds = 0; fleet.millis() < end; rounds++) {
            Promise.CONVERGENCE.require(rounds < MAX_ROUNDS_AT_AN_INSTANT, () -> "The nodes never come to rest");
            // What a round has sent is delivered in the next.
            if (round() > 0) {
                long idleNanos = round();
                fleet.world.jump(idleNanos > 0 ? Math.min(end - fleet.millis(), millisIn(idleNanos)) : 0);
                rounds = idleNanos > 0 ? 0 : rounds;
            }
        }
    }

    private static long millisIn(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(nanos - 1) + 1;
    }

    private void awaitCalm() {
        await(
                "A move or an import does not end",
                () -> fleet.shards.stream()
                        .allMatch(shard -> Fleet.primaryOf(shard).isPresent()
                                && fleet.ask(shard.primary(), "CLUSTER", "INFO") instanceof String info
                                && info.contains("cluster_move:none")
                                && info.contains("cluster_import_from:\r\n")));
        await("A caller still waits", () -> subjects.stream().allMatch(subject -> subject.caller.isIdle()));
        await("The members of a shard differ", () -> fleet.shards.stream().allMatch(this::membersAgree));
    }

    private boolean membersAgree(TestQuorum shard) {
        Set<Object> digests = new HashSet<>();
        shard.nodes().forEach(node -> digests.add(fleet.ask(node, "DEBUG", "DIGEST")));
        return digests.size() == 1 && digests.iterator().next() instanceof String;
    }

    private void conclude() {
        TestQuorum last = dice.among(fleet.shards);
        await("A healed cluster cannot move its slots", () -> operator.gatherAt(last));
        awaitCalm();
        Map<Subject, Long> answersBefore = new HashMap<>();
        subjects.forEach(subject -> answersBefore.put(subject, subject.caller.answers()));
        await("A key is not served, a job not taken or a lock not freed", () -> {
            List<Subject> open = subjects.stream()
                    .filter(subject -> subject.caller.answers() == answersBefore.get(subject) || !subject.isAtRest())
                    .toList();
            open.stream().filter(subject -> subject.caller.isIdle()).forEach(Subject::read);
            return open.isEmpty();
        });
        awaitCalm();
        for (TestQuorum shard : fleet.shards) {
            if (!shard.equals(last)) {
                Promise.COUNTS.requireEqual(List.of(), fleet.ask(shard.primary(), "KEYS", "*"), "Keys without a slot");
            }
        }
        checkFeeds(last.primary());
    }

    /** The feeds of all shards have come here with their slots. */
    private void checkFeeds(TestNode primary) {
        Map<Object, List<String>> tokensByKey = new HashMap<>();
        for (Object feed : (List<?>) fleet.ask(primary, "KEYS", "__expired__*")) {
            for (Object entry : (List<?>) fleet.ask(primary, "XRANGE", feed, "-", "+")) {
                List<?> fields = (List<?>) ((List<?>) entry).get(1);
                tokensByKey
                        .computeIfAbsent(fields.get(fields.indexOf("key") + 1), key -> new ArrayList<>())
                        .add((String) fields.get(fields.indexOf("value") + 1));
            }
        }
        locks.forEach(lock -> lock.checkFeed(tokensByKey.getOrDefault(lock.key, List.of())));
    }

    private void await(String complaint, BooleanSupplier condition) {
        long start = fleet.millis();
        while (!condition.getAsBoolean()) {
            Promise.CONVERGENCE.require(fleet.millis() - start < MAX_HEALING_MILLIS, () -> complaint);
            pass(CALM_STEP_MILLIS);
        }
    }
}
