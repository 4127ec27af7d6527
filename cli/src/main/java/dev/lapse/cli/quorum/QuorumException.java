package dev.lapse.cli.quorum;

import dev.lapse.cli.text.Text;

/** Ends a command, with one line that says why. */
public final class QuorumException extends RuntimeException {
    public static final int FAILED = 1;
    static final int REFUSED = 2;

    private static final long serialVersionUID = 1;

    final int exitCode;

    private QuorumException(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }

    public static QuorumException failed(String template, Object... values) {
        return new QuorumException(FAILED, Text.format(template, values));
    }

    /** Nothing was changed. */
    public static QuorumException refused(String template, Object... values) {
        return new QuorumException(REFUSED, Text.format(template, values));
    }
}
