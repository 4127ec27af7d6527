package dev.lapse.cli.migrate;

/** How a run ended. */
enum Outcome {
    DONE(0),
    /** It began and gave up, or was interrupted. */
    FAILED(1),
    /** Nothing was changed. */
    REFUSED(2),
    /** The roles are swapped, and something is left to do by hand. */
    UNFINISHED(3);

    final int exitCode;

    Outcome(int exitCode) {
        this.exitCode = exitCode;
    }
}
