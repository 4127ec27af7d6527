package dev.lapse.acl;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.table.Command;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.Locale;

/**
 * Why a request is refused.
 *
 * @param word which of the request's words is at fault
 */
record Denial(Reason reason, int word) {
    /** For a request, from the coarsest to the one that says most. */
    enum Reason {
        DATABASE,
        COMMAND,
        KEY,
        CHANNEL,
        AUTH;

        String spelling() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static final Denial OF_COMMAND = new Denial(Reason.COMMAND, 0);

    /** Of two selectors' refusals, the one that got further tells the user more. */
    Denial furthest(Denial other) {
        int order = other.reason.compareTo(reason);
        return order > 0 || (order == 0 && other.word > word) ? other : this;
    }

    Bytes object(Command command, Request request) {
        return word == 0 ? Bytes.of(command.fullName()) : request.word(word);
    }

    /** For an administrator, who may be told the key or channel. */
    String explain(String user, Command command, Request request) {
        if (reason == Reason.DATABASE) {
            return "User " + user + " has no permissions to access database " + request.word(word);
        }
        String verb = reason == Reason.COMMAND ? "run" : "access";
        return "User " + user + " has no permissions to " + verb + " the '" + object(command, request) + "' "
                + reason.spelling();
    }

    ErrorReply error(String user, Command command, Request request) {
        return new ErrorReply("NOPERM "
                + (reason == Reason.COMMAND
                        ? explain(user, command, request)
                        : "No permissions to access " + (reason == Reason.DATABASE ? "" : "a ") + reason.spelling()));
    }

    ErrorReply errorAtExec() {
        String cause = switch (reason) {
            case DATABASE -> "access the database";
            case KEY -> "touch the specified keys";
            case CHANNEL -> "access one of the channels used as arguments";
            default -> "execute the command or subcommand";
        };
        return new ErrorReply(
                "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This command is no longer allowed for the following reason: no permission to "
                        + cause);
    }
}
