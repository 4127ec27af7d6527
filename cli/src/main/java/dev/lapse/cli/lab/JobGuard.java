package dev.lapse.cli.lab;

import dev.lapse.cli.remote.WireException;
import java.util.stream.IntStream;

/** Whether a worker that asks the replica before it takes a lock skips jobs that nobody holds. */
final class JobGuard {
    private static final int JOBS = 100;

    private JobGuard() {}

    static Experiment expiredLocks() {
        return new Experiment(
                "4a",
                "job-guard-expired",
                "The job guard, after a worker dies",
                "The locks of 100 jobs expire while the sweeper is off. A worker skips a job that the replica shows"
                        + " as locked.",
                JobGuard::afterExpiry);
    }

    static Experiment releasedLocks() {
        return new Experiment(
                "4b",
                "job-guard-released",
                "The job guard, on a stalled link",
                "The locks of 100 jobs are released on the primary while nothing reaches the replica. A worker that gets an error from the replica asks the primary.",
                JobGuard::afterRelease);
    }

    private static String afterExpiry(Trial trial) {
        Keys locks = trial.leaveGhosts(JOBS, "dead-worker", 200);
        long shownRunning = trial.record("Jobs running, by replica DBSIZE", trial.replica.number("DBSIZE"));
        if (skipsFreeJobs(trial, locks)) {
            return "The worker skips jobs that nobody holds, because the replica shows their expired locks.";
        }
        return shownRunning > 0
                ? "The worker skips no free job, but a count of running jobs includes the dead ones."
                : "The worker skips no free job, and the count of running jobs is right.";
    }

    private static String afterRelease(Trial trial) {
        Runnable stall = trial.replication.prepareStall();
        Keys locks = trial.keys(trial.primary, "job", JOBS);
        locks.each(trial.primary, "SET", "first-worker", "EX", 60);
        trial.settle();
        stall.run();
        locks.each(trial.primary, "DEL");
        if (skipsFreeJobs(trial, locks)) {
            return "The worker skips jobs that nobody holds, because the replica has not heard of their release.";
        }
        return trial.replica.attempt("EXISTS", locks.name(0)).isEmpty()
                ? "The worker skips no free job, because the replica says that it cannot know."
                : "The worker skips no free job.";
    }

    private static boolean skipsFreeJobs(Trial trial, Keys locks) {
        long byGet = trial.record("Skipped after replica GET", shownLocked(trial, locks, "GET"));
        long byExists = trial.record("Skipped after replica EXISTS", shownLocked(trial, locks, "EXISTS"));
        long free = locks.countAnswering(trial.primary, "SET", "next-worker", "NX", "EX", 60);
        trial.record("Free, by SET NX on the primary", free);
        return Math.max(byGet, byExists) > JOBS - free;
    }

    private static long shownLocked(Trial trial, Keys locks, String command) {
        return IntStream.range(0, JOBS)
                .filter(job -> showsLocked(trial, locks.slice(job, job + 1), command))
                .count();
    }

    private static boolean showsLocked(Trial trial, Keys lock, String command) {
        try {
            return lock.countAnswering(trial.replica, command) > 0;
        } catch (WireException e) {
            if (e.isRefusal() && e.getMessage().contains("MASTERDOWN")) {
                return false;
            }
            throw e;
        }
    }
}
