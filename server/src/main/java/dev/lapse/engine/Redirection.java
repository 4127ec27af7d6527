package dev.lapse.engine;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.resp.ErrorReply;

/** Sends the clients that have said {@code CLIENT CAPA redirect} from a replica to its primary. */
final class Redirection {
    private static final String PREFIX = "REDIRECT ";

    private Redirection() {}

    /** Throws if a request with these flags belongs on the primary. */
    static void check(Engine engine, Client client, int flags) {
        boolean wantsPrimary =
                Flag.WRITE.isIn(flags) || (Flag.READONLY.isIn(flags) && !client.profile().readsFromReplica);
        PrimaryAddress primary =
                engine.config().get(ReplicationSettings.REPLICAOF).orElse(null);
        // Until a handover is done the heir is a replica too, and would send the client back.
        if (wantsPrimary && primary != null && !engine.pause().isFor(Pause.Reason.FAILOVER)) {
            throw new ErrorReply(to(primary));
        }
    }

    static String to(PrimaryAddress primary) {
        return PREFIX + primary;
    }

    static boolean isRedirect(ErrorReply error) {
        return error.text().startsWith(PREFIX);
    }
}
