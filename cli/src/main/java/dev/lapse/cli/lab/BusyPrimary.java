package dev.lapse.cli.lab;

import java.util.ArrayList;
import java.util.List;

/** Short locks among many long-lived keys, where a sweeper that samples at random rarely meets a dead lock. */
final class BusyPrimary {
    private static final int LONG_LIVED = 200_000;
    private static final int LOCKS_PER_TICK = 100;
    private static final long TICK_MILLIS = 50;
    private static final int TICKS = 160;

    /** A second, and half a tick more so that locks die between the samples. */
    private static final long LOCK_TTL_MILLIS = 1000 + TICK_MILLIS / 2;

    /** What the servers count, and how many locks were alive all the while that they were asked. */
    private record Sample(Drift.Counts counts, long alive) {}

    private BusyPrimary() {}

    static Experiment experiment() {
        return new Experiment(
                "3c",
                "drift-long-lived-keys",
                "Drift among long-lived keys",
                "200,000 keys have an hour to live, while 2,000 one-second locks are taken each second for 8 s."
                        + " The figures leave the long-lived keys out.",
                BusyPrimary::run);
    }

    private static String run(Trial trial) {
        trial.keys(trial.primary, "session", LONG_LIVED).each(trial.primary, "SET", "user", "EX", 3600);
        trial.settle();
        Keys locks = trial.keys(trial.primary, "job", TICKS * LOCKS_PER_TICK);
        Timeline timeline = trial.startTimeline("the first lock", "Primary counts", "Replica counts", "Alive");
        List<Long> batchDeadlines = new ArrayList<>();
        long start = Pace.nowMillis();
        long peakGap = 0;
        for (int tick = 0; ; tick++) {
            trial.pace.sleepUntil(start + tick * TICK_MILLIS);
            if (tick * TICK_MILLIS % Drift.SAMPLE_MILLIS == 0) {
                Sample sample = sample(trial, batchDeadlines);
                Drift.Counts counts = sample.counts();
                long alive = sample.alive();
                timeline.add(
                        Pace.nowMillis() - start, counts.primary() - LONG_LIVED, counts.replica() - LONG_LIVED, alive);
                peakGap = Math.max(peakGap, counts.gap());
                if (tick == TICKS) {
                    return conclude(trial, counts, alive, peakGap);
                }
            }
            Keys batch = locks.slice(tick * LOCKS_PER_TICK, (tick + 1) * LOCKS_PER_TICK);
            // The lab names the deadline, since it could only guess at one that the server works out.
            long deadline = serverMillis(trial) + LOCK_TTL_MILLIS;
            batch.each(trial.primary, "SET", "owner");
            batch.each(trial.primary, "PEXPIREAT", deadline);
            batchDeadlines.add(deadline);
            if ((tick + 1) * TICK_MILLIS % Drift.SAMPLE_MILLIS == 0) {
                trial.settle();
            }
        }
    }

    private static Sample sample(Trial trial, List<Long> batchDeadlines) {
        while (true) {
            long alive = alive(trial, batchDeadlines);
            Drift.Counts counts = Drift.Counts.read(trial);
            if (alive(trial, batchDeadlines) == alive) {
                return new Sample(counts, alive);
            }
        }
    }

    private static long alive(Trial trial, List<Long> batchDeadlines) {
        long now = serverMillis(trial);
        return LOCKS_PER_TICK
                * batchDeadlines.stream().filter(due -> due >= now).count();
    }

    private static long serverMillis(Trial trial) {
        return trial.primary.timeMicros() / 1000;
    }

    private static String conclude(Trial trial, Drift.Counts counts, long alive, long peakGap) {
        trial.record("Locks alive at the end", alive);
        long onPrimary = trial.record("Locks that the primary counts", counts.primary() - LONG_LIVED);
        long onReplica = trial.record("Locks that the replica counts", counts.replica() - LONG_LIVED);
        trial.record("Peak gap between the counts", peakGap);
        boolean primaryRunsAway = onPrimary > 2 * alive;
        if (onReplica > 2 * alive) {
            return primaryRunsAway
                    ? "Both counts run away together: most of the locks that they include are dead."
                    : "The replica's count runs away from the primary's: most of the locks in it are dead.";
        }
        if (primaryRunsAway) {
            return "The primary's count runs away, and the replica's does not.";
        }
        return Math.max(onPrimary, onReplica) > alive + alive / 10
                ? "The counts include some dead locks, but do not run away."
                : "Both counts follow the number of live locks.";
    }
}
