package dev.lapse.lua;

/** Ends a script that was killed or has run out of memory. No script can catch it. */
public final class Halt extends RuntimeException {
    private static final long serialVersionUID = 1;

    Halt(String error) {
        super(error, null, false, false);
    }

    public String error() {
        return String.valueOf(getMessage());
    }
}
