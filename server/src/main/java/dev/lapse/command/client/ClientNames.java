package dev.lapse.command.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Client;
import dev.lapse.resp.ErrorReply;
import java.util.stream.IntStream;

/** The name that a connection gives itself, by {@code CLIENT SETNAME} or {@code HELLO}. */
public final class ClientNames {
    private ClientNames() {}

    public static void check(Bytes name) {
        if (!isPrintableWord(name)) {
            throw new ErrorReply("ERR Client names cannot contain spaces, newlines or special characters.");
        }
    }

    public static void set(Client client, Bytes name) {
        client.session().name = name.isEmpty() ? null : name.copy();
    }

    /** Names and library names go in {@code CLIENT LIST}, whose fields are split at spaces. */
    static boolean isPrintableWord(Bytes text) {
        return IntStream.range(0, text.length()).allMatch(i -> text.at(i) >= '!' && text.at(i) <= '~');
    }
}
