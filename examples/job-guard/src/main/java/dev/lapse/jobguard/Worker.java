package dev.lapse.jobguard;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one job at a time, under its lock. */
final class Worker {
    /** The jobs that nobody has begun. It is a sorted set, so requeuing one that is still there does no harm. */
    static final String WAITING = "waiting";

    static final int JOB_SECONDS = 15;

    private static final int RENEWAL_SECONDS = 5;

    private final String name;
    private final Locks locks;
    private final Consumer<String> report;
    private @Nullable String job;
    private int secondsWorked;
    private int jobsDone;

    Worker(String name, Locks locks, Consumer<String> report) {
        this.name = name;
        this.locks = locks;
        this.report = report;
    }

    void workOneSecond() {
        if (job == null) {
            lookForJob();
        } else if (++secondsWorked == JOB_SECONDS) {
            end(locks.release(job, name));
        } else if (secondsWorked % RENEWAL_SECONDS == 0 && !locks.renew(job, name)) {
            end(false);
        }
    }

    int jobsDone() {
        return jobsDone;
    }

    /** The lock comes first, so that a job is at all times either waiting or has a lock whose expiry requeues it. */
    private void lookForJob() {
        for (String candidate : locks.primary().zrange(WAITING, 0, 9)) {
            if (locks.looksTaken(candidate) || !locks.take(candidate, name)) {
                continue;
            }
            if (locks.primary().zrem(WAITING, candidate) == 1) {
                job = candidate;
                secondsWorked = 0;
                report.accept(name + " takes job " + job);
                return;
            }
            // Another worker has run it since the list was read.
            locks.release(candidate, name);
        }
    }

    private void end(boolean done) {
        report.accept(name + (done ? " finishes job " : " has lost job ") + job);
        jobsDone += done ? 1 : 0;
        job = null;
    }
}
