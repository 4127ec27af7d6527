package dev.lapse.cli.remote;

/** A server could not be reached or answered with an error. The message is fit to show. */
public final class WireException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean refusal;

    WireException(String message, boolean refusal) {
        super(message);
        this.refusal = refusal;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** Whether the server itself said no, in which case the connection is still good. */
    public boolean isRefusal() {
        return refusal;
    }
}
