package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;

/** Watches a replica until it is in step with its primary, for as long as it gets anywhere. */
record Sync(Server from, Server to, Listing listing, Console console) {
    /** A replica is in step once it has, after this long, all that its primary had before. */
    private static final long STEP_MILLIS = 100;

    private static final long CONNECT_PATIENCE_MILLIS = 15_000;

    /** Each attempt costs the primary a snapshot. */
    private static final int MAX_FULL_SYNCS = 3;

    /** @param fullSyncsBefore the primary's {@code sync_full} before this replica was attached */
    void await(long fullSyncsBefore) throws InterruptedException {
        Deadline idleUntil = Deadline.in(CONNECT_PATIENCE_MILLIS);
        while (true) {
            Info primary = from.info();
            Thread.sleep(STEP_MILLIS);
            Info replica = to.info();
            checkRoles(primary, replica);
            if (replica.isLinkUp() && replica.sharesHistoryWith(primary)) {
                if (replica.offset() >= primary.offset() && listing.isOnline(primary)) {
                    return;
                }
                if (replica.offset() < primary.offset()) {
                    console.progress(Text.size(primary.offset() - replica.offset()) + " behind");
                    idleUntil = Deadline.in(CONNECT_PATIENCE_MILLIS);
                }
            } else if (primary.number("sync_full") - fullSyncsBefore > MAX_FULL_SYNCS) {
                throw failure("has started over " + MAX_FULL_SYNCS + " times", replica);
            } else if (isSyncing(primary, replica)) {
                console.progress(phase(replica));
                idleUntil = Deadline.in(CONNECT_PATIENCE_MILLIS);
            } else {
                console.progress("connecting");
            }
            if (idleUntil.hasPassed()) {
                throw stuck(primary, replica);
            }
        }
    }

    private void checkRoles(Info primary, Info replica) {
        if (primary.isReplica() || !replica.isReplica()) {
            throw new MigrationException("Something else has changed the roles of " + from + " and " + to);
        }
        if (replica.has("replica_stop_cause")) {
            throw new MigrationException(to + " has stopped following: " + replica.text("replica_stop_cause"));
        }
    }

    private boolean isSyncing(Info primary, Info replica) {
        return replica.number("master_sync_in_progress") == 1 || isLoading(replica) || listing.isBeingServed(primary);
    }

    static boolean isLoading(Info replica) {
        return replica.number("loading") == 1 || replica.number("async_loading") == 1;
    }

    private static String phase(Info replica) {
        long received = replica.number("master_sync_read_bytes");
        long total = replica.number("master_sync_total_bytes");
        if (isLoading(replica)
                || (replica.number("master_sync_in_progress") == 1 && !replica.has("master_sync_read_bytes"))) {
            return "loading the snapshot, " + Text.size(Math.max(0, replica.heldBytes())) + " in memory";
        }
        if (received == 0) {
            return "waiting for the snapshot";
        }
        return "received " + Text.size(received) + (total > 0 ? " of " + Text.size(total) : "");
    }

    private MigrationException stuck(Info primary, Info replica) {
        String address = replica.text("master_host") + ":" + replica.text("master_port");
        if (!replica.isLinkUp()) {
            return failure("cannot link to " + address + ", which --from-address can change", replica);
        }
        return new MigrationException(
                replica.sharesHistoryWith(primary)
                        ? "Among the replicas of " + from + ", none is clearly " + to + ". Set its replica-announce-ip"
                        : "To " + to + ", " + address + " is another server than " + from + ". Give --from-address");
    }

    private MigrationException failure(String what, Info replica) {
        String cause = replica.has("master_link_error") ? replica.text("master_link_error") : "see its log";
        return new MigrationException(to + " " + what + " (" + cause + ")");
    }
}
