package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.host.Endpoint;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds one replica among those that a primary's {@code INFO} lists. */
record Listing(Server replica, Facts facts) {
    private static final Pattern LOCAL_END = Pattern.compile("laddr=\\[?([\\p{XDigit}:.]+?)]?:\\d+ ");

    /** The name that {@code FAILOVER} needs. */
    Optional<Endpoint> in(Info primary) {
        List<Endpoint> candidates = onItsPort(primary);
        // Behind address translation no host matches, and the port has to tell.
        return byHost(primary).or(() -> candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty());
    }

    boolean isOnline(Info primary) {
        return in(primary)
                .filter(listed -> primary.numbered("slave").values().stream()
                        .anyMatch(line -> endpoint(line).equals(listed)
                                && line.text("state").equals("online")))
                .isPresent();
    }

    /** Whether a replica that may be this one is waiting for its snapshot. */
    boolean isBeingServed(Info primary) {
        return primary.numbered("slave").values().stream()
                .anyMatch(line -> line.number("port") == announcedPort()
                        && !line.text("state").equals("online"));
    }

    /** Present only if the host is right too, and so the replica is surely a direct one. */
    Optional<Endpoint> byHost(Info primary) {
        String announced = facts.setting("replica-announce-ip");
        Matcher link = LOCAL_END.matcher(
                Wire.text(replica.attempt("CLIENT", "LIST", "TYPE", "master").orElse("")));
        List<InetAddress> hosts =
                Server.resolve(link.find() ? link.group(1) : replica.address().host());
        return onItsPort(primary).stream()
                .filter(listed -> announced.isEmpty()
                        ? Server.resolve(listed.host()).stream().anyMatch(hosts::contains)
                        : listed.host().equals(announced))
                .findFirst();
    }

    private List<Endpoint> onItsPort(Info primary) {
        return endpoints(primary)
                .filter(listed -> listed.port() == announcedPort())
                .distinct()
                .toList();
    }

    static Stream<Endpoint> endpoints(Info primary) {
        return primary.numbered("slave").values().stream().map(Listing::endpoint);
    }

    private static Endpoint endpoint(Info replicaLine) {
        return new Endpoint(replicaLine.text("ip"), (int) replicaLine.number("port"));
    }

    private int announcedPort() {
        int announced = (int) facts.number("replica-announce-port");
        return announced != 0 ? announced : facts.linkPort();
    }
}
