package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.WireException;
import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;
import dev.lapse.host.Endpoint;

/** The move itself. Up to the swap an interrupt or a failure takes it back, and after the swap it runs to its end. */
final class Migration {
    private final Preparation prepared;
    private final Server from;
    private final Server to;
    private final Sentinels sentinels;
    private final Listing listing;
    private final Console console;

    /** What makes the new server a replica. It may outlast a failure, so that the next run need not sync again. */
    private final Journal attachment = new Journal();

    private final Journal handover = new Journal();
    private boolean attached;
    private boolean synced;

    Migration(Preparation prepared, Console console) {
        this.prepared = prepared;
        this.from = prepared.from();
        this.to = prepared.to();
        this.sentinels = prepared.sentinels();
        this.listing = new Listing(to, prepared.target());
        this.console = console;
    }

    Outcome run() {
        Endpoint heir;
        try {
            attach();
            heir = swap();
        } catch (InterruptedException e) {
            return giveUp("Interrupted.");
        } catch (MigrationException | WireException e) {
            return giveUp("Failed: " + e.getMessage() + ".");
        }
        return new Completion(prepared, heir, console).run();
    }

    private void attach() throws InterruptedException {
        checkInterrupt();
        // The users go first, so that the data never lies on a server that lacks its passwords.
        if (prepared.users() != null) {
            prepared.users().carry(attachment);
        }
        attachment.set(to, "replica-read-only", "yes");
        prepared.inbound().giveTo(to, attachment);
        long fullSyncs = from.info().number("sync_full");
        Endpoint source = prepared.source();
        // Sentinel would promote even a replica that has no data yet.
        if (source != null && sentinels.exist()) {
            attachment.set(to, "replica-priority", "0");
        }
        attached = true;
        if (source != null) {
            to.call("REPLICAOF", source.host(), source.port());
        }
        console.say("Syncing.");
        new Sync(from, to, listing, console).await(fullSyncs);
        synced = true;
    }

    /** Returns the address at which clients are to find the new primary. */
    private Endpoint swap() throws InterruptedException {
        Endpoint announced = null;
        checkReplica();
        if (sentinels.exist()) {
            console.say("Waiting for the Sentinels.");
            handover.set(to, "replica-priority", Sentinels.FIRST_CHOICE);
            handover.set(to, "replica-announced", "yes");
            announced = sentinels.awaitChoice(console);
            new Sync(from, to, listing, console).await(from.info().number("sync_full"));
            checkReplica();
        }
        // A writable replica would go on acknowledging the writes of clients that have not moved.
        handover.set(from, "replica-read-only", "yes");
        prepared.outbound().giveTo(from, handover);
        Endpoint listed =
                listing.in(from.replication()).orElseThrow(() -> new MigrationException(to + " has lost its link"));
        checkInterrupt();
        console.say("Swapping the roles.");
        long heldMillis = new Swap(from, to, listed, prepared.maxPauseMillis()).run();
        console.say("  ", "Writes were held for " + Text.count(heldMillis) + " ms at most.");
        if (sentinels.exist() && !sentinels.requestFailover(console)) {
            swapBack();
            throw new MigrationException("No Sentinel would announce " + to);
        }
        return announced == null ? listed : announced;
    }

    /** What only shows once the data is there. */
    private void checkReplica() {
        Info replica = to.info();
        Plan findings = new Plan();
        Checks.faithfulness(to, replica, findings);
        Checks.fit(to, replica, replica.heldBytes(), findings);
        if (!findings.problems.isEmpty()) {
            throw new MigrationException(findings.problems.get(0).replaceFirst("\\.$", ""));
        }
    }

    /** No client has been told of the new primary, so it has no write that the old one lacks. */
    private void swapBack() {
        console.say("Swapping back.");
        Listing back = new Listing(from, prepared.origin());
        Deadline.in(prepared.maxPauseMillis()).await(() -> back.isOnline(to.replication()));
        Endpoint listed = back.in(to.replication())
                .orElseThrow(() ->
                        new MigrationException("No Sentinel would announce " + to + ", and " + from + " is gone"));
        new Swap(to, from, listed, prepared.maxPauseMillis()).run();
    }

    private static void checkInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    private Outcome giveUp(String reason) {
        console.say(reason);
        // Once the new server leads, whoever made it so, the changes are what keeps the pair working.
        if (!synced || !to.leads()) {
            handover.undo(console);
            Endpoint source = prepared.source();
            if (source == null || !attached || (!synced && detach(source))) {
                attachment.undo(console);
            }
        }
        console.say(state(from) + " " + state(to));
        return Outcome.FAILED;
    }

    /**
     * A replica that cannot complete a sync would have its primary make snapshots without end. Returns false, and
     * leaves it attached, if it has the data after all.
     */
    private boolean detach(Endpoint source) {
        Info before = prepared.target().info();
        try {
            Info replica = to.info();
            if (holdsCopy(replica, "master_replid") || from.replication().isReplica()) {
                return false;
            }
            to.call("REPLICAOF", "NO", "ONE");
            if (holdsCopy(to.info(), "master_replid2")) {
                to.call("REPLICAOF", source.host(), source.port());
                return false;
            }
            if (before.isReplica()) {
                to.call("REPLICAOF", before.text("master_host"), before.text("master_port"));
            } else {
                sentinels.forgetTarget();
            }
            return true;
        } catch (WireException e) {
            console.say("Could not tidy up: " + e.getMessage() + ".");
            return false;
        }
    }

    private boolean holdsCopy(Info replica, String history) {
        return Sync.isLoading(replica)
                || replica.text(history).equals(from.replication().text("master_replid"));
    }

    private String state(Server server) {
        Info info = server.replicationIfUp().orElse(null);
        if (info == null) {
            return server + " does not answer.";
        }
        if (info.isReplica()) {
            return server + " is a replica of " + info.text("master_host") + ":" + info.text("master_port") + ".";
        }
        return server + (server.equals(from) ? " is still the primary." : " is not a replica.");
    }
}
