package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A replica's {@code masteruser} and {@code masterauth}. Either may be empty. */
record Login(String user, String password) {
    private static final Login NONE = new Login("", "");

    /** The first that the primary accepts of: the replica's own, the primary's own, none, and the operator's. */
    static Optional<Login> find(Facts replica, Facts primary, Server judge) {
        return List.of(of(replica), of(primary), NONE, of(judge.address())).stream()
                .distinct()
                .filter(login -> login.mayFollow(judge))
                .findFirst();
    }

    private static Login of(Facts server) {
        // A replica without a password does not log in at all.
        String password = server.setting("masterauth");
        return password.isEmpty() ? NONE : new Login(server.setting("masteruser"), password);
    }

    private static Login of(Address address) {
        String user = Objects.requireNonNullElse(address.user(), "");
        // A user that needs no password takes any, but has to be given one.
        return new Login(user, Objects.requireNonNullElse(address.password(), user));
    }

    private boolean mayFollow(Server primary) {
        Address address = primary.address().as(user.isEmpty() ? null : user, password.isEmpty() ? null : password);
        try (Wire wire = Wire.open(address)) {
            wire.call("REPLCONF", "capa", "psync2");
        } catch (WireException e) {
            return false;
        }
        return Rights.allow(primary, userName(), "PSYNC ? -1");
    }

    private String userName() {
        return user.isEmpty() ? "default" : user;
    }

    void giveTo(Server replica, Journal journal) {
        journal.set(replica, "masteruser", user);
        journal.set(replica, "masterauth", password);
    }

    /** Without the password. */
    @Override
    public String toString() {
        return password.isEmpty() ? "without a password" : "as the user " + userName();
    }
}
