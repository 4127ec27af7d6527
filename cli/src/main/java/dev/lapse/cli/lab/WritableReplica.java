package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Info;

/** What becomes of keys that are written to a replica directly. */
final class WritableReplica {
    private static final int COUNT = 100;
    private static final long PATIENCE_MILLIS = 2000;

    private WritableReplica() {}

    static Experiment experiment() {
        return new Experiment(
                "6",
                "writable-replica",
                "A writable replica's own keys",
                "100 keys with a 200 ms TTL and 100 with none are written to the replica. After up to 2 s it is made"
                        + " to resync in full.",
                WritableReplica::run);
    }

    private static String run(Trial trial) {
        trial.replication.makeReplicaWritable();
        // Lapse saves a safety copy before a resync that drops most of its keys. These keep it from leaving that file.
        Keys shared = trial.keys(trial.primary, "shared", 2 * COUNT);
        shared.each(trial.primary, "SET", "value");
        trial.settle();
        Keys lasting = trial.keys(trial.replica, "lasting", COUNT);
        lasting.each(trial.replica, "SET", "value");
        trial.keys(trial.replica, "fleeting", COUNT).each(trial.replica, "SET", "value", "PX", 200);

        int others = shared.size() + COUNT;
        trial.pace.within(PATIENCE_MILLIS, () -> trial.replica.info().storedKeys() <= others);
        long left = trial.replica.info().storedKeys() - others;
        trial.record("Expired by the replica itself", COUNT - left);
        long replicated = trial.record("Reached the primary", lasting.countAnswering(trial.primary, "EXISTS"));
        resyncInFull(trial);
        long survivors =
                trial.record("Left after a full resync", trial.replica.info().storedKeys() - shared.size());

        String expiry = left == 0 ? "removes" : left < COUNT ? "removes only some of" : "does not remove";
        return "The replica " + expiry + " its own expired keys. Its keys "
                + (replicated == 0 ? "never reach" : "reach") + " the primary, and a full resync "
                + (survivors == 0 ? "drops them." : "keeps them.");
    }

    /** A node that has been a primary has a history of its own, which its old primary cannot continue. */
    private static void resyncInFull(Trial trial) {
        Info before = trial.replica.info();
        long fullSyncs = trial.primary.info().number("sync_full");
        trial.replication.promoteReplica();
        trial.replica.call("SLAVEOF", before.text("master_host"), before.text("master_port"));
        trial.settle();
        if (trial.primary.info().number("sync_full") == fullSyncs) {
            throw new LabException.NotPossible("the replica rejoined without a full resync.");
        }
    }
}
