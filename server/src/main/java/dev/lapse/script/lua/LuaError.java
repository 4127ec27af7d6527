package dev.lapse.script.lua;

/** Raises a string error in the script that called a Java function. An {@code ErrorReply} raises an error table. */
final class LuaError extends RuntimeException {
    private static final long serialVersionUID = 1;

    LuaError(String message) {
        super(message, null, false, false);
    }

    String text() {
        return String.valueOf(getMessage());
    }
}
