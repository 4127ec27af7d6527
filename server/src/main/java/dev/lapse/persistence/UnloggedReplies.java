package dev.lapse.persistence;

import dev.lapse.bytes.Buffer;
import dev.lapse.engine.Client;
import dev.lapse.engine.Command;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Flag;
import dev.lapse.engine.Group;
import java.util.List;

/**
 * Takes back the replies of the turn in which the log began to fail, since they would acknowledge writes that are not
 * in it. The writes have been made, and reach the log once it works again, so their outcome has to read as unknown.
 *
 * <p>A lone reply to a write becomes an error. Which of a pipeline's replies belong to writes cannot be told any more,
 * so that client is disconnected.
 */
final class UnloggedReplies {
    private UnloggedReplies() {}

    static void withdraw(Engine engine, long loggedPosition, String error) {
        for (Client client : List.copyOf(engine.clients().all())) {
            Buffer replies = client.reply().buffer();
            Command last = client.profile().lastCommand;
            if (client.kind() != Client.Kind.NORMAL
                    || client.profile().logPosition <= loggedPosition
                    || replies.isEmpty()) {
                continue;
            }
            if (last == null || !answersLastCommand(client) || !isOneReply(replies)) {
                client.close();
            } else if (mayWrite(last)) {
                replies.truncate(0);
                engine.dispatcher().replyWithError(client, error);
            }
        }
    }

    private static boolean answersLastCommand(Client client) {
        return client.suspension() == null && !client.profile().repliesOff && client.profile().repliesToSkip == 0;
    }

    private static boolean mayWrite(Command command) {
        return command.has(Flag.WRITE)
                || command.has(Flag.MAY_REPLICATE)
                || command.group() == Group.SCRIPTING
                || command.name().equals("exec");
    }

    private static boolean isOneReply(Buffer replies) {
        byte[] bytes = replies.array();
        int at = 0;
        for (long unread = 1; unread > 0 && at < replies.length(); unread--) {
            byte type = bytes[at];
            int size = 0;
            boolean isNil = bytes[at + 1] == '-';
            for (at++; bytes[at] != '\r'; at++) {
                size = size * 10 + bytes[at] - '0';
            }
            at += 2;
            if (!isNil) {
                switch (type) {
                    case '$', '=' -> at += size + 2;
                    case '*', '~', '>' -> unread += size;
                    case '%' -> unread += 2L * size;
                    default -> {}
                }
            }
        }
        return at == replies.length();
    }
}
