package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import dev.lapse.host.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What follows the swap. Nothing here can be taken back, so a step that fails is left to the operator. */
final class Completion {
    private static final String USUAL_PRIORITY = "100";

    private final Preparation prepared;
    private final Server from;
    private final Server to;
    private final Endpoint heir;
    private final Console console;
    private final List<String> leftToDo = new ArrayList<>();

    Completion(Preparation prepared, Endpoint heir, Console console) {
        this.prepared = prepared;
        this.from = prepared.from();
        this.to = prepared.to();
        this.heir = heir;
        this.console = console;
    }

    Outcome run() {
        boolean announcing = prepared.sentinels().exist();
        if (announcing) {
            followSentinels();
        }
        save(to, prepared.target(), "without replicaof and with the same users");
        save(from, prepared.origin(), "with replicaof " + heir.host() + " " + heir.port());
        if (!announcing) {
            noteOtherReplicas();
        }
        leftToDo.forEach(task -> console.say("To do: ", task));
        console.say(to + " is the primary, and " + from + " its replica."
                + (announcing ? "" : " Point the clients at the new primary: the old one refuses writes."));
        return leftToDo.isEmpty() ? Outcome.DONE : Outcome.UNFINISHED;
    }

    private void followSentinels() {
        console.say("Having the Sentinels announce it.");
        Sentinels sentinels = prepared.sentinels();
        boolean announced = sentinels.awaitAnnouncement(heir);
        // Some clients ask Sentinel only when they reconnect.
        attempt("Disconnect the clients of " + from, () -> {
            from.call("CLIENT", "KILL", "TYPE", "normal");
            from.call("CLIENT", "KILL", "TYPE", "pubsub");
        });
        if (!announced || !sentinels.awaitEnd(heir)) {
            leftToDo.add("The Sentinels have not finished their failover to " + heir + ". See their logs. Until they"
                    + " have, leave its replica-priority at 1.");
            return;
        }
        // It is a full member of the group now, and the next failover may need it.
        String own = prepared.target().setting("replica-priority");
        String priority = own.equals("0") ? USUAL_PRIORITY : own;
        attempt(
                "Set replica-priority " + priority + " on " + to,
                () -> to.call("CONFIG", "SET", "replica-priority", priority));
    }

    private void save(Server server, Facts facts, String howToStart) {
        if (!facts.setting("aclfile").isEmpty() && server.equals(to) && prepared.users() != null) {
            attempt("Save the users of " + server + ", or a restart loses them", () -> server.call("ACL", "SAVE"));
        }
        if (facts.info().text("config_file").isEmpty()) {
            console.say("Note: ", server + " has no configuration file. Next time, start it " + howToStart + ".");
        } else {
            attempt("Configure " + server + " to start " + howToStart, () -> server.call("CONFIG", "REWRITE"));
        }
    }

    private void noteOtherReplicas() {
        String others = Listing.endpoints(prepared.origin().info())
                .filter(replica -> replica.port() != 0 && !replica.equals(heir))
                .map(Endpoint::toString)
                .collect(Collectors.joining(", "));
        if (!others.isEmpty()) {
            console.say(
                    "Note: ",
                    "These get their data through " + from + ": " + others
                            + ". Before you stop it, send them REPLICAOF " + heir.host() + " " + heir.port() + ".");
        }
    }

    private void attempt(String task, Runnable step) {
        try {
            step.run();
        } catch (WireException e) {
            leftToDo.add(task + " (" + e.getMessage() + ").");
        }
    }
}
