package dev.lapse.command.client;

import static dev.lapse.engine.Flag.ALLOW_BUSY;
import static dev.lapse.engine.Flag.NOSCRIPT;
import static dev.lapse.engine.Flag.NOT_QUEUED;
import static dev.lapse.engine.Flag.NO_AUTH;
import static dev.lapse.engine.Flag.WHILE_SUBSCRIBED;
import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.Call;
import dev.lapse.engine.Client;
import dev.lapse.engine.Command;
import dev.lapse.engine.CommandTable;
import dev.lapse.engine.Family;
import dev.lapse.engine.Group;
import dev.lapse.engine.Version;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;

/** The name that a connection gives itself, by {@code CLIENT SETNAME} or {@code HELLO}. */
public final class ClientNames {
    private ClientNames() {}

    public static void check(Bytes name) {
        if (!isPrintableWord(name)) {
            throw new ErrorReply("ERR Client names cannot contain spaces, newlines or special characters.");
        }
    }

    public static void set(Client client, Bytes name) {
        client.profile().name = name.isEmpty() ? null : name.copy();
    }

    /** Names and library names go in {@code CLIENT LIST}, whose fields are split at spaces. */
    static boolean isPrintableWord(Bytes text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.at(i) < '!' || text.at(i) > '~') {
                return false;
            }
        }
        return true;
    }

}
