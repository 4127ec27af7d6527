package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.host.Endpoint;
import java.io.IOException;

/**
 * Swaps a primary and its replica with {@code FAILOVER}, under which no write is taken by both or by neither, and sees
 * to it that one of them is the primary afterwards. An interrupt does not cut it short.
 *
 * <p>The command's own timeout covers only the wait for the replica. A primary that then cannot reach it, or cannot log
 * in, holds writes for ever unless it is told to abort.
 *
 * @param listed the heir as the primary lists it
 */
record Swap(Server primary, Server heir, Endpoint listed, long maxPauseMillis) {
    private static final long SETTLE_MILLIS = 5000;

    /** Returns how long writes were held at most. If it throws, no client has written to the heir. */
    long run() {
        Info before = heir.replication();
        Deadline limit;
        try (Wire prompter = Wire.open(heir.address())) {
            limit = Deadline.in(maxPauseMillis);
            begin();
            if (!limit.await(() -> isOver(prompter))) {
                abort();
            }
        }
        long heldMillis = maxPauseMillis - limit.millisLeft();
        settle(before);
        return heldMillis;
    }

    private void begin() {
        try {
            primary.call("FAILOVER", "TO", listed.host(), listed.port(), "TIMEOUT", maxPauseMillis);
        } catch (WireException e) {
            // With a reply lost, the failover may be running or over all the same.
            if (primary.replicationIfUp()
                    .filter(info -> !info.isReplica() && !isFailingOver(info))
                    .isPresent()) {
                throw e;
            }
        }
    }

    /** Only the primary is waited for here, so that a frozen heir cannot delay the abort. */
    private boolean isOver(Wire prompter) {
        Info info = primary.replicationIfUp().orElse(null);
        if (info != null && info.text("master_failover_state").equals("waiting-for-sync")) {
            try {
                // Unasked, a replica tells its offset once a second. This has no reply.
                prompter.stream("REPLCONF GETACK *");
            } catch (IOException ignored) {
                // The swap only takes longer.
            }
        }
        return info != null && !isFailingOver(info);
    }

    private static boolean isFailingOver(Info info) {
        return !info.text("master_failover_state").equals("no-failover");
    }

    private void abort() {
        try {
            primary.attempt("FAILOVER", "ABORT");
        } catch (WireException ignored) {
            // What follows finds that it does not answer.
        }
    }

    private void settle(Info heirBefore) {
        Info old = primary.replicationIfUp().orElse(null);
        if (old == null) {
            if (!heir.leads()) {
                throw new MigrationException(primary + " stopped answering during the swap");
            }
        } else if (!old.isReplica()) {
            reclaimHeir(old, heirBefore);
            throw new MigrationException(primary + " could not hand over to " + listed + " within " + maxPauseMillis
                    + " ms. It must be able to connect to that address, and its log has the cause");
        } else if (!Deadline.in(SETTLE_MILLIS)
                .await(() -> heir.leads() || primary.replication().isLinkUp())) {
            primary.call("REPLICAOF", "NO", "ONE");
            reclaimHeir(primary.replication(), heirBefore);
            throw new MigrationException(heir + " stopped answering as it took over");
        }
    }

    /**
     * The heir may have taken over just as the primary gave up, or may yet, as long as it has the history that the
     * request names. Clients know only the old primary, so that one stands.
     */
    private void reclaimHeir(Info old, Info heirBefore) {
        Deadline.in(SETTLE_MILLIS).await(() -> {
            Info now = heir.replicationIfUp().orElse(null);
            if (now != null && !now.isReplica()) {
                heir.call("REPLICAOF", heirBefore.text("master_host"), heirBefore.text("master_port"));
            }
            return now != null && now.isReplica() && now.sharesHistoryWith(old);
        });
    }
}
