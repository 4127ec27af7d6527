package dev.lapse.engine.dispatch;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.table.Flag;
import dev.lapse.keyspace.Role;
import dev.lapse.resp.ErrorReply;
import java.util.stream.Stream;

/** Sends the clients that have said {@code CLIENT CAPA redirect} from a replica to its primary. */
final class Redirection {
    private static final String PREFIX = "REDIRECT ";

    private Redirection() {}

    /** Throws if a request with these flags belongs on the primary. */
    static void check(Role role, Pause pause, Client client, int flags) {
        boolean wantsPrimary =
                Flag.WRITE.isIn(flags) || (Flag.READONLY.isIn(flags) && !client.session().readsFromReplica);
        PrimaryAddress primary = role.primary();
        // Until a handover is done the heir is a replica too, and would send the client back.
        if (wantsPrimary && primary != null && !pause.isFor(Pause.Reason.FAILOVER)) {
            throw new ErrorReply(to(primary));
        }
    }

    static String to(PrimaryAddress primary) {
        return PREFIX + primary;
    }

    static boolean isRedirect(ErrorReply error) {
        return Stream.of(PREFIX, "MOVED ", "CROSSSLOT ", "TRYAGAIN ", "CLUSTERDOWN ")
                .anyMatch(error.text()::startsWith);
    }
}
