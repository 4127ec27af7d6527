package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Address;
import dev.lapse.host.Endpoint;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Whether the two servers can reach each other, and at which address, which need not be that of the URI. */
record Route(Server from, Facts origin, Server to, Facts target, Plan plan) {
    /**
     * Where the new server is to find the old, or null if it follows that directly already.
     *
     * @param known the old server's address according to the operator or the Sentinels
     * @param passwordless whether the new server's default user will need no password
     */
    @Nullable
    Endpoint source(@Nullable Endpoint known, boolean passwordless) {
        boolean follows = target.info().isLinkUp()
                && target.info().sharesHistoryWith(origin.info())
                && new Listing(to, target).byHost(origin.info()).isPresent();
        Endpoint source = known != null ? known : direct(from.address());
        boolean oneMachine = Server.isLoopback(follows ? target.info().text("master_host") : source.host());
        if (origin.isOn("tls-replication") != target.isOn("tls-replication")) {
            plan.problem("tls-replication differs between %s and %s, so one could not follow the other.", from, to);
        } else if (origin.linkPort() == 0 || target.linkPort() == 0) {
            plan.problem("%s and %s both need the port open that their tls-replication setting asks for.", from, to);
        }
        if (!oneMachine) {
            checkOpenToOthers(target, passwordless, plan);
        } else if (!follows && known == null && !Server.isLoopback(to.address().host())) {
            plan.problem("To %s, %s means its own machine. Give --from-address.", to, source);
        }
        return follows ? null : source;
    }

    private Endpoint direct(Address uri) {
        boolean sameKind = (uri.tls() != null) == origin.isOn("tls-replication");
        return new Endpoint(uri.host(), sameKind ? uri.port() : origin.linkPort());
    }

    /** A replica only calls out, so it can follow for months without being reachable itself. */
    static void checkOpenToOthers(Facts target, boolean passwordless, Plan plan) {
        if (Arrays.stream(target.setting("bind").split(" ", -1))
                .allMatch(address -> address.matches("-?(127\\..*|::1|localhost)"))) {
            plan.problem(
                    "%s listens on loopback only, where the old primary cannot reach it. Set bind.", target.name());
        } else if (passwordless && target.isOn("protected-mode")) {
            plan.problem(
                    "%s is in protected mode and will have no password, so it would turn the old primary away.",
                    target.name());
        }
    }
}
