package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Wire;
import dev.lapse.host.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One Sentinel, and its view of the group that it knows by a name. */
record Sentinel(Server server, String group) {
    /** A node or another Sentinel, as last heard of. */
    record Peer(Map<String, String> fields) {
        String text(String field) {
            return fields.getOrDefault(field, "");
        }

        Endpoint address() {
            return new Endpoint(text("ip"), Integer.parseInt(text("port")));
        }

        boolean is(Facts node) {
            return text("runid").equals(node.info().text("run_id"));
        }

        /** Every flag besides the role tells of trouble, or of a failover. */
        boolean isWell() {
            return !text("flags").contains(",");
        }

        boolean isFirstChoice() {
            return text("slave-priority").equals(Sentinels.FIRST_CHOICE);
        }
    }

    static List<Peer> peers(Server server, Object... question) {
        return server.list(question).stream()
                .map(peer -> new Peer(Wire.fields(peer)))
                .toList();
    }

    Peer primary() {
        return new Peer(Wire.fields(server.call("SENTINEL", "MASTER", group)));
    }

    List<Peer> replicas() {
        return peers(server, "SENTINEL", "REPLICAS", group);
    }

    List<Peer> others() {
        return peers(server, "SENTINEL", "SENTINELS", group);
    }

    /** What it answers a client, which changes before its failover has ended. */
    Endpoint announced() {
        List<?> address = server.list("SENTINEL", "GET-MASTER-ADDR-BY-NAME", group);
        return new Endpoint(Wire.text(address.get(0)), Integer.parseInt(Wire.text(address.get(1))));
    }

    /** Its name for the heir, if a failover that began now could choose no other. */
    Optional<Endpoint> wouldChoose(Facts heir) {
        List<Peer> best = replicas().stream().filter(Peer::isFirstChoice).toList();
        return best.size() == 1 && best.get(0).is(heir) && best.get(0).isWell()
                ? Optional.of(best.get(0).address())
                : Optional.empty();
    }

    @Override
    public String toString() {
        return "the Sentinel " + server;
    }
}
