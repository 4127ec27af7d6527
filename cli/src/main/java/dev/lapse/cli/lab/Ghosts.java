package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import java.util.List;

/** What a replica counts and what it returns while the primary has not yet deleted expired keys. */
final class Ghosts {
    static final String STILL_STORED = "Keys still stored";

    private static final int COUNT = 1000;

    private Ghosts() {}

    static Experiment count() {
        return new Experiment(
                "1",
                "ghost-count",
                "Ghost count",
                "1,000 keys of 1 KiB outlive a 2 s TTL while the primary's sweeper is off.",
                Ghosts::countGhosts);
    }

    static Experiment oneLock() {
        return new Experiment(
                "2",
                "one-lock",
                "One expired lock",
                "One lock outlives its TTL while the sweeper is off. The commands run in the order shown.",
                Ghosts::readOneLock);
    }

    private static String countGhosts(Trial trial) {
        Keys keys = trial.leaveGhosts(COUNT, "x".repeat(1024), 2000);
        Info haunted = trial.replica.info();
        long counted = trial.record("Replica DBSIZE", trial.replica.number("DBSIZE"));
        trial.record("Replica INFO keyspace", haunted.keyspaceTotal("keys"));
        long returned = trial.record("Keys that GET returns", keys.countAnswering(trial.replica, "GET"));
        long stored = trial.record(STILL_STORED, haunted.storedKeys());
        long heldBytes = trial.replica.info().heldBytes();
        keys.each(trial.primary, "DEL");
        trial.settle();
        trial.record(
                "Memory that they hold (KiB)", (heldBytes - trial.replica.info().heldBytes()) / 1024);
        if (returned > 0) {
            return counted > 0
                    ? "The replica counts expired keys and returns their values."
                    : "The replica returns expired keys that it does not count.";
        }
        if (counted > 0) {
            return "The replica counts expired keys although it returns none of them.";
        }
        return stored > 0
                ? "The replica still stores the expired keys, but neither counts nor returns them."
                : "The expired keys are gone from the replica.";
    }

    private static String readOneLock(Trial trial) {
        String lock = trial.leaveGhosts(1, "owner", 200).name(0);
        ask(trial, "Replica DBSIZE", trial.replica, "DBSIZE");
        boolean returned =
                !ask(trial, "Replica GET", trial.replica, "GET", lock).equals("nil");
        boolean exists =
                ask(trial, "Replica EXISTS", trial.replica, "EXISTS", lock).equals("1");
        ask(trial, "Replica TTL", trial.replica, "TTL", lock);
        boolean listed = scanFindsAKey(trial.replica);
        trial.record("Replica SCAN lists it", listed ? "yes" : "no");
        boolean kept =
                ask(trial, "Replica DBSIZE again", trial.replica, "DBSIZE").equals("1");
        boolean before = ask(trial, "Primary DBSIZE", trial.primary, "DBSIZE").equals("1");
        ask(trial, "Primary GET", trial.primary, "GET", lock);
        boolean after =
                ask(trial, "Primary DBSIZE again", trial.primary, "DBSIZE").equals("1");

        String reads =
                returned ? "serves the lock" : exists || listed ? "hides the lock only in part" : "hides the lock";
        String replicaCount = kept ? "still counts it after the reads" : "does not count it";
        String primaryCount =
                after ? "goes on counting it" : before ? "counts it until it is read" : "does not count it";
        return "The replica " + reads + " and " + replicaCount + "; the primary " + primaryCount + ".";
    }

    private static String ask(Trial trial, String label, Wire node, Object... command) {
        return trial.record(label, Wire.text(node.call(command)));
    }

    private static boolean scanFindsAKey(Wire node) {
        String cursor = "0";
        do {
            List<?> page = node.list("SCAN", cursor, "COUNT", 1000);
            if (!((List<?>) page.get(1)).isEmpty()) {
                return true;
            }
            cursor = Wire.text(page.get(0));
        } while (!cursor.equals("0"));
        return false;
    }
}
