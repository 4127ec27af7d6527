package dev.lapse.cli.lab;

import java.time.Duration;
import java.util.function.Consumer;

/** How far the counts of primary and replica part when many keys expire at once. */
final class Drift {
    static final long SAMPLE_MILLIS = 200;

    private static final int COUNT = 5000;
    private static final long DELAY_MILLIS = 1000;
    private static final long PATIENCE_MILLIS = 5000;

    private Drift() {}

    /** The counts of both nodes at one moment, as near as two connections allow. */
    record Counts(long primary, long replica, long gap) {
        /** The primary is read before and after, so that a change between two reads does not pass for a gap. */
        static Counts read(Trial trial) {
            long before = trial.primary.number("DBSIZE");
            long replica = trial.replica.number("DBSIZE");
            long after = trial.primary.number("DBSIZE");
            long primary = Math.max(Math.min(before, after), Math.min(replica, Math.max(before, after)));
            return new Counts(primary, replica, Math.abs(replica - primary));
        }
    }

    static Experiment healthyLink() {
        return new Experiment(
                "3a",
                "drift-healthy-link",
                "Drift on a healthy link",
                "5,000 keys expire at once with the sweeper on. Both nodes are counted every 200 ms.",
                trial -> watch(trial, expireTogether(trial)));
    }

    static Experiment delayedLink() {
        return new Experiment(
                "3b",
                "drift-delayed-link",
                "Drift on a delayed link",
                "5,000 keys expire at once, and a relay delays replication by 1 s.",
                trial -> {
                    Consumer<Duration> delay = trial.replication.prepareDelay();
                    long deadline = expireTogether(trial);
                    delay.accept(Duration.ofMillis(DELAY_MILLIS));
                    return watch(trial, deadline);
                });
    }

    private static long expireTogether(Trial trial) {
        return trial.expireSoon(trial.keys(trial.primary, "job", COUNT), 0);
    }

    private static String watch(Trial trial, long deadline) {
        Timeline timeline = trial.startTimeline("the deadline", "Primary DBSIZE", "Replica DBSIZE");
        long peakGap = 0;
        int samplesApart = 0;
        long clearedMillis = -1;
        // Samples fall half a period off the deadline, and go on past the delay so that the charts compare.
        for (long at = -3 * SAMPLE_MILLIS / 2; at < (clearedMillis < 0 ? PATIENCE_MILLIS : 1600); at += SAMPLE_MILLIS) {
            trial.pace.sleepUntil(deadline + at);
            Counts counts = Counts.read(trial);
            long elapsedMillis = Pace.nowMillis() - deadline;
            timeline.add(elapsedMillis, counts.primary(), counts.replica());
            peakGap = Math.max(peakGap, counts.gap());
            samplesApart += counts.gap() > COUNT / 100 ? 1 : 0;
            if (clearedMillis < 0 && counts.replica() == 0) {
                clearedMillis = Math.max(0, elapsedMillis);
            }
        }
        trial.record("Peak gap between the counts", peakGap);
        if (clearedMillis < 0) {
            trial.record("Replica first read 0 after (ms)", "never");
            return "The replica was still counting expired keys when the lab stopped watching.";
        }
        trial.record("Replica first read 0 after (ms)", clearedMillis);
        // A single sample can catch a batch of deletes in flight on the best of links.
        return samplesApart > 1
                ? "The replica goes on counting keys that the primary has dropped, until the deletes arrive."
                : "The counts fall together: any gap between them is small or brief.";
    }
}
