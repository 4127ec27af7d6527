package dev.lapse.cli.migrate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.WireException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Gives the new primary the users of the old, which replication does not carry. */
final class Users {
    private static final String FAILING_RULE = "+no-such-command";

    private final Server from;
    private final Server to;
    private final Map<String, User> before;
    private final List<User> carried = new ArrayList<>();

    /** Works out what to carry, and changes nothing. */
    Users(Server from, Server to, Facts target, Plan plan) {
        this.from = from;
        this.to = to;
        this.before = User.allOf(to);
        for (User original : User.allOf(from).values()) {
            User user = original.limitedTo(target.commands());
            User namesake = before.get(user.name());
            if (namesake != null) {
                checkPasswords(user, namesake, plan);
                user = user.withPasswordsOf(namesake);
            }
            if (!user.equals(namesake)) {
                rehearse(user, plan);
                carried.add(user);
            }
        }
        if (!carried.isEmpty()) {
            String names = carried.stream().map(User::shownName).collect(Collectors.joining(", "));
            plan.step("Copy these users to %s: %s.", to, names);
        }
    }

    private void checkPasswords(User user, User namesake, Plan plan) {
        if (user.has("on") && user.has("nopass") && !namesake.has("nopass")) {
            plan.problem(
                    "The user %s needs no password on %s, but is protected on %s. Copying it would open that server."
                            + " Make the two agree, or use --keep-users.",
                    user.shownName(), from, to);
        } else if (!user.withPasswordsOf(namesake).equals(user)) {
            plan.note("On %s the user %s will accept the passwords of both servers.", to, user.shownName());
        }
    }

    /** A server applies all of a user's rules or none, and names the first that is wrong. */
    private void rehearse(User user, Plan plan) {
        try {
            to.call(user.declaration(FAILING_RULE));
        } catch (WireException e) {
            if (!e.getMessage().contains(FAILING_RULE)) {
                plan.problem("The user %s cannot be copied: %s.", user.shownName(), e.getMessage());
            }
        }
    }

    /** The login that works on the old primary goes first and is used from then on, as any other may lose rights. */
    void carry(Journal journal) {
        Address ownLogin = to.address();
        String operator = nameOf(from);
        boolean sameUser = operator.equals(nameOf(to));
        if (sameUser) {
            journal.note("log in to " + to + " as before", () -> to.logInLike(ownLogin));
        }
        carried.stream().filter(user -> user.name().equals(operator)).forEach(user -> declare(user, journal));
        if (!sameUser) {
            journal.note("log in to " + to + " as before", () -> to.logInLike(ownLogin));
        }
        to.logInLike(from.address());
        carried.stream().filter(user -> !user.name().equals(operator)).forEach(user -> declare(user, journal));
    }

    private static String nameOf(Server server) {
        return new String(Rights.userOf(server).getBytes(UTF_8), ISO_8859_1);
    }

    private void declare(User user, Journal journal) {
        User earlier = before.get(user.name());
        journal.note(
                "restore the user " + user.shownName() + " on " + to,
                () -> to.call(
                        earlier == null ? new Object[] {"ACL", "DELUSER", user.nameBytes()} : earlier.declaration()));
        to.call(user.declaration());
    }
}
