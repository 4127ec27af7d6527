package dev.lapse.jobguard;

import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one job at a time, under its lock. Each second's step is a write to the ledger. */
final class Worker {
    static final int JOB_STEPS = 15;

    private static final int STEPS_PER_RENEWAL = 5;

    private final String name;
    private final Locks locks;
    private final Ledger ledger;
    private final Consumer<String> report;
    private @Nullable String job;
    private long token;
    private int stepsDone;

    Worker(String name, Locks locks, Ledger ledger, Consumer<String> report) {
        this.name = name;
        this.locks = locks;
        this.ledger = ledger;
        this.report = report;
    }

    void workOneSecond() {
        if (job == null) {
            lookForJob();
        } else if (stepsDone == JOB_STEPS) {
            locks.release(job, name);
            leave("finishes job " + job);
        } else if (!ledger.write(job, token, new Ledger.Entry(++stepsDone, name))) {
            leave("has lost job " + job + ": the ledger refuses token " + token);
        } else if (stepsDone % STEPS_PER_RENEWAL == 0 && !locks.renew(job, name)) {
            leave("has lost job " + job + ": its lock has expired");
        }
    }

    boolean isIdle() {
        return job == null;
    }

    private void lookForJob() {
        for (String candidate : locks.waiting()) {
            OptionalLong granted = locks.take(candidate, name);
            if (granted.isPresent()) {
                job = candidate;
                token = granted.getAsLong();
                stepsDone = ledger.open(job, token);
                report.accept(name + " takes job " + job + " with token " + token + ", at step " + stepsDone);
                return;
            }
        }
    }

    private void leave(String reason) {
        report.accept(name + " " + reason);
        job = null;
    }
}
