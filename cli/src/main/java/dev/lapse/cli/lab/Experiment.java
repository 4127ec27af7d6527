package dev.lapse.cli.lab;

import java.util.List;

/**
 * One question put to a primary and its replica.
 *
 * @param id the experiment's number, with a letter where it has several parts
 * @param name what its timeline's file is called
 */
record Experiment(String id, String name, String title, String setUp, Procedure procedure) {

    interface Procedure {
        /**
         * Records figures and returns the finding. A finding is chosen by the figures and quotes none of them, so two
         * servers behave alike exactly when their findings are equal.
         */
        String run(Trial trial);
    }

    static List<Experiment> all() {
        return List.of(
                Ghosts.count(),
                Ghosts.oneLock(),
                Drift.healthyLink(),
                Drift.delayedLink(),
                BusyPrimary.experiment(),
                JobGuard.expiredLocks(),
                JobGuard.releasedLocks(),
                Events.experiment(),
                WritableReplica.experiment(),
                Failover.experiment(),
                LockFailover.experiment());
    }

    /** A number alone names all its parts. */
    boolean isNamedBy(String choice) {
        String wanted = choice.strip();
        return id.equalsIgnoreCase(wanted) || id.substring(0, 1).equals(wanted);
    }

    String heading() {
        return id + ". " + title;
    }
}
