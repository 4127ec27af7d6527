package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Access;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The user behind a request. It is shown what it could learn with commands, and no more. */
record Visitor(CommandTable commands, Access.Principal user, boolean loggedIn) {
    void requireFigures() {
        if (!may(0, "info")) {
            // Asking for a password is the only way that a browser lets someone become another user.
            throw new Refusal(loggedIn ? FORBIDDEN : UNAUTHORIZED, lacks("info"));
        }
    }

    boolean mayCountPrefixes(int database) {
        return maySelect(database) && may(database, "keycount", Bytes.EMPTY);
    }

    void requireListing(int database) {
        if (!maySelect(database)) {
            throw new Refusal(FORBIDDEN, lacks("select"));
        }
        for (String command : List.of("keycount", "scan")) {
            if (!may(database, command, Bytes.of(0))) {
                throw new Refusal(FORBIDDEN, lacks(command));
            }
        }
    }

    boolean mayRead(int database, Bytes key) {
        return may(database, "get", key) && may(database, "pttl", key);
    }

    boolean mayReadFields(int database, Bytes key) {
        return may(database, "hgetall", key);
    }

    private boolean maySelect(int database) {
        return database == 0 || may(0, "select", Bytes.of(database));
    }

    private boolean may(int database, String name, Bytes... arguments) {
        Command command = Objects.requireNonNull(commands.named(name));
        List<Bytes> words = new ArrayList<>(List.of(arguments));
        words.add(0, Bytes.of(name));
        return user.permits(database, command, Request.of(words));
    }

    private String lacks(String command) {
        return "User " + user.name() + " may not run " + command.toUpperCase(Locale.ROOT) + ".";
    }
}
