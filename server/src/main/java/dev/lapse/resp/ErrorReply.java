package dev.lapse.resp;

import org.jspecify.annotations.Nullable;

/** Ends a command with an error reply. It carries no stack trace: it is an answer, not a fault. */
public final class ErrorReply extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The text starts with the error's code, as in {@code "ERR no such key"}. */
    public ErrorReply(String text) {
        super(text, null, false, false);
    }

    public String text() {
        return String.valueOf(getMessage());
    }

    public static ErrorReply readOnly() {
        return new ErrorReply("READONLY You can't write against a read only replica.");
    }

    public static ErrorReply notInQuorum(String what, String reason) {
        return new ErrorReply("ERR '" + what + "' is not allowed in a quorum: " + reason);
    }

    public static ErrorReply syntax() {
        return new ErrorReply("ERR syntax error");
    }

    public static ErrorReply wrongType() {
        return new ErrorReply("WRONGTYPE Operation against a key holding the wrong kind of value");
    }

    public static ErrorReply notAnInteger() {
        return new ErrorReply("ERR value is not an integer or out of range");
    }

    public static ErrorReply notAFloat() {
        return new ErrorReply("ERR value is not a valid float");
    }

    /** What a lookup found, for a command whose key has to exist. */
    public static <T> T requireKey(@Nullable T found) {
        if (found == null) {
            throw new ErrorReply("ERR no such key");
        }
        return found;
    }

    public static ErrorReply wrongArity(String command) {
        return new ErrorReply("ERR wrong number of arguments for '" + command + "' command");
    }
}
