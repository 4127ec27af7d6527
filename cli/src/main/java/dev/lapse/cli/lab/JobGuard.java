package dev.lapse.cli.lab;

import dev.lapse.embed.Link;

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
                "The locks of 100 jobs are released on the primary while a relay holds replication back.",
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
        Link link = trial.relay();
        Keys locks = trial.keys(trial.primary, "job", JOBS);
        locks.each(trial.primary, "SET", "first-worker", "EX", 60);
        trial.settle();
        link.hold();
        locks.each(trial.primary, "DEL");
        return skipsFreeJobs(trial, locks)
                ? "The worker skips jobs that nobody holds, because the replica has not heard of their release."
                : "The worker skips no free job.";
    }

    private static boolean skipsFreeJobs(Trial trial, Keys locks) {
        long byGet = trial.record("Skipped after replica GET", locks.countAnswering(trial.replica, "GET"));
        long byExists = trial.record("Skipped after replica EXISTS", locks.countAnswering(trial.replica, "EXISTS"));
        long free = locks.countAnswering(trial.primary, "SET", "next-worker", "NX", "EX", 60);
        trial.record("Free, by SET NX on the primary", free);
        return Math.max(byGet, byExists) > JOBS - free;
    }
}
