package dev.lapse.resp;

/** The bytes are not a request. Nothing after them can be trusted. */
public final class ProtocolException extends Exception {
    private static final long serialVersionUID = 1;

    ProtocolException(String problem) {
        super(problem, null, false, false);
    }
}
