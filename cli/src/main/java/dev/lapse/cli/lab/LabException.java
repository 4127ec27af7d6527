package dev.lapse.cli.lab;

/** The lab, or one experiment, cannot go on. The message is fit to show. */
class LabException extends RuntimeException {
    private static final long serialVersionUID = 1;

    LabException(String message) {
        super(message);
    }

    /** Nothing is broken, but the pair does not lend itself to the experiment. */
    static final class NotPossible extends LabException {
        private static final long serialVersionUID = 1;

        NotPossible(String message) {
            super(message);
        }
    }
}
