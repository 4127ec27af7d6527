package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Info;

/** What a replica does with the ghosts that it inherits when it is promoted. */
final class Failover {
    private static final int COUNT = 20_000;
    private static final long SAMPLE_MILLIS = 20;
    private static final long SHORTEST_WATCH_MILLIS = 600;
    private static final long PATIENCE_MILLIS = 10_000;

    private Failover() {}

    static Experiment experiment() {
        return new Experiment(
                "7",
                "failover",
                "Failover",
                "The replica holds 20,000 expired keys of 512 bytes when it is promoted.",
                Failover::run);
    }

    private static String run(Trial trial) {
        trial.leaveGhosts(COUNT, "x".repeat(512), 500);
        Timeline timeline = trial.startTimeline("the promotion", "Keys stored", "Keys counted");
        Info before = trial.replica.info();
        long promotion = Pace.nowMillis();
        timeline.add(0, before.storedKeys(), before.keyspaceTotal("keys"));
        trial.replication.promoteReplica();
        Info after = before;
        long clearedMillis = -1;
        for (long elapsed = 0; elapsed < (clearedMillis < 0 ? PATIENCE_MILLIS : SHORTEST_WATCH_MILLIS); ) {
            trial.pace.sleep(SAMPLE_MILLIS);
            after = trial.replica.info();
            elapsed = Pace.nowMillis() - promotion;
            timeline.add(elapsed, after.storedKeys(), after.keyspaceTotal("keys"));
            if (clearedMillis < 0 && after.storedKeys() == 0) {
                clearedMillis = elapsed;
            }
        }
        trial.record("Keys counted before promotion", before.keyspaceTotal("keys"));
        trial.record("Keys expired after promotion", after.number("expired_keys") - before.number("expired_keys"));
        if (clearedMillis < 0) {
            trial.record("All gone after (ms)", "never");
        } else {
            trial.record("All gone after (ms)", clearedMillis);
        }
        long beforeKib = trial.record("Memory before (KiB)", before.heldBytes() / 1024);
        long afterKib = trial.record("Memory after (KiB)", after.heldBytes() / 1024);

        String deletes = clearedMillis < 0 ? "has not cleared the expired keys" : "deletes the expired keys in a burst";
        String count = after.keyspaceTotal("keys") < before.keyspaceTotal("keys") ? "drops" : "does not change";
        return "The new primary " + deletes + ". Its memory " + (afterKib < beforeKib ? "falls" : "does not fall")
                + " and its key count " + count + ".";
    }
}
