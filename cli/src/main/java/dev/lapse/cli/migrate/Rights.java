package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Asks a server what a user may do, without doing it. */
final class Rights {
    /** What is sent to either server from the first change on. */
    private static final List<String> OF_THE_OPERATOR = List.of(
            "CONFIG SET name value",
            "CONFIG REWRITE",
            "REPLICAOF NO ONE",
            "REPLCONF GETACK *",
            "FAILOVER",
            "CLIENT LIST",
            "CLIENT KILL TYPE normal",
            "ACL SETUSER name",
            "ACL DELUSER name",
            "ACL SAVE");

    private Rights() {}

    static void check(Server server, Plan plan) {
        String user = userOf(server);
        List<String> denied = OF_THE_OPERATOR.stream()
                .filter(command -> !allow(server, user, command))
                .map(command -> command.replaceFirst(" ([a-z*]|NO ONE|TYPE).*", ""))
                .toList();
        if (!denied.isEmpty()) {
            plan.problem("On %s the user %s cannot run %s.", server, user, String.join(", ", denied));
        }
    }

    static String userOf(Server server) {
        return Objects.requireNonNullElse(server.address().user(), "default");
    }

    /** False too for a command that has been renamed or removed. */
    static boolean allow(Server server, String user, String command) {
        List<String> words = new ArrayList<>(List.of("ACL", "DRYRUN", user));
        words.addAll(List.of(command.split(" ", -1)));
        return server.attempt(words.toArray()).map(Wire::text).orElse("").equals("OK");
    }
}
