package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.HashMap;
import java.util.Map;

/** Whether a failover forgets locks that were granted, and grants them again. */
final class LockFailover {
    private static final int LOCKS = 200;

    /** The lease is far longer than the experiment, so no lock is free for having expired. */
    private static final String TAKE = "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', 600) then"
            + " return redis.call('INCR', KEYS[2]) end return false";

    private LockFailover() {}

    static Experiment experiment() {
        return new Experiment(
                "8",
                "lock-across-failover",
                "A lock across a failover",
                "A worker asks for 200 locks, each with a fencing token from INCR. Halfway, the primary is cut off"
                        + " from the other servers. One of them takes over, and a second worker asks it for all 200.",
                LockFailover::run);
    }

    private static String run(Trial trial) {
        Runnable partition = trial.replication.preparePartition();
        Keys locks = trial.keys(trial.primary, "job", LOCKS);
        Keys counter = trial.keys(trial.primary, "token", 1);
        Map<String, Long> first = new HashMap<>();
        take(trial.primary, locks.slice(0, LOCKS / 2), counter, "first-worker", first);
        trial.settle();
        long before = trial.record("Granted before the cut", first.size());
        partition.run();
        try {
            take(trial.primary, locks.slice(LOCKS / 2, LOCKS), counter, "first-worker", first);
        } catch (WireException stoppedServing) {
            // A lock that the worker has not heard of is not one that it holds.
        }
        long whileCut = trial.record("Granted by the cut-off primary", first.size() - before);

        Map<String, Long> second = new HashMap<>();
        try (Wire heir = trial.replication.failOver()) {
            trial.keys(heir, "job", LOCKS);
            trial.keys(heir, "token", 1);
            take(heir, locks, counter, "second-worker", second);
        }
        trial.record("Granted by its heir", second.size());
        long twice = trial.record(
                "Locks granted twice",
                second.keySet().stream().filter(first::containsKey).count());
        long repeated = trial.record(
                "Tokens given twice",
                second.values().stream().filter(first::containsValue).count());
        if (twice > 0) {
            return "Two workers hold the same locks: the heir never heard of grants that the old primary acknowledged."
                    + (repeated > 0 ? " It repeats their fencing tokens too." : "");
        }
        return "No lock is granted twice"
                + (whileCut == 0 ? ": a primary that is cut off grants none, and its heir knows all the others." : ".");
    }

    private static void take(Wire node, Keys locks, Keys counter, String worker, Map<String, Long> tokens) {
        for (int number = locks.from(); number < locks.to(); number++) {
            if (node.call("EVAL", TAKE, 2, locks.name(number), counter.name(0), worker) instanceof Long token) {
                tokens.put(locks.name(number), token);
            }
        }
    }
}
