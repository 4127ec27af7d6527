package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the Sentinels that watch a primary: those given or heard on its hello channel, and all that they know of. */
final class SentinelSearch {
    private static final String CHANNEL = "__sentinel__:hello";

    /** A Sentinel says hello every two seconds. */
    private static final long LISTEN_MILLIS = 5000;

    /** For up to ten seconds after a failover, a Sentinel has not read the id of its new primary. */
    private static final long IDENTIFYING_MILLIS = 15_000;

    private final Facts primary;
    private final Plan plan;
    private final Map<String, Sentinel> byId = new LinkedHashMap<>();

    private SentinelSearch(Facts primary, Plan plan) {
        this.primary = primary;
        this.plan = plan;
    }

    static long listeners(Server node) {
        return (Long) node.list("PUBSUB", "NUMSUB", CHANNEL).get(1);
    }

    static List<Sentinel> find(Server from, Facts primary, List<Address> given, Plan plan) {
        SentinelSearch search = new SentinelSearch(primary, plan);
        long listeners = listeners(from);
        List<String> failures = new ArrayList<>();
        for (Address address : given.isEmpty() ? listen(from, listeners) : given) {
            search.admit(address, failures);
        }
        if (!failures.isEmpty() && (!given.isEmpty() || search.byId.isEmpty())) {
            plan.problem("A Sentinel cannot be asked: %s. Give its URI and password with --sentinel.", failures.get(0));
        } else if (listeners > 0 && search.byId.isEmpty() && plan.problems.isEmpty()) {
            plan.problem("A Sentinel seems to watch %s, but says nothing. Give its URI with --sentinel.", from);
        }
        List.copyOf(search.byId.values()).forEach(search::admitOthersOf);
        return List.copyOf(search.byId.values());
    }

    /** Any client can publish there, so no password is sent to the addresses heard. */
    private static List<Address> listen(Server from, long listeners) {
        Set<Address> heard = new LinkedHashSet<>();
        if (listeners > 0) {
            Deadline deadline = Deadline.in(LISTEN_MILLIS);
            try (Wire wire = Wire.open(from.address())) {
                wire.call("SUBSCRIBE", CHANNEL);
                while (heard.size() < listeners && !deadline.hasPassed()) {
                    wire.limitWait(deadline.millisLeft());
                    String[] hello = Wire.text(wire.receive().get(2)).split(",", -1);
                    if (hello.length == 8 && hello[1].matches("[1-9]\\d{0,4}")) {
                        heard.add(from.address()
                                .at(hello[0], Integer.parseInt(hello[1]))
                                .as(null, null));
                    }
                }
            } catch (WireException e) {
                if (e.isRefusal()) {
                    throw e;
                }
            }
        }
        return List.copyOf(heard);
    }

    private void admit(Address address, List<String> failures) {
        Server server = new Server(address);
        try (server) {
            String id = server.greet().text("run_id");
            Deadline.in(IDENTIFYING_MILLIS).await(() -> hasMadeUpItsMind(server));
            List<String> groups = Sentinel.peers(server, "SENTINEL", "MASTERS").stream()
                    .filter(watched -> watched.is(primary))
                    .map(watched -> watched.text("name"))
                    .toList();
            if (groups.size() == 1) {
                byId.putIfAbsent(id, new Sentinel(server, groups.get(0)));
            } else {
                plan.problem(
                        "The Sentinel %s %s.",
                        server,
                        groups.isEmpty()
                                ? "does not watch " + primary.name() + " as a primary"
                                : "watches " + primary.name() + " under several names");
            }
        } catch (WireException e) {
            failures.add(e.getMessage());
        }
    }

    private boolean hasMadeUpItsMind(Server sentinel) {
        List<Sentinel.Peer> watched = Sentinel.peers(sentinel, "SENTINEL", "MASTERS");
        return watched.stream().anyMatch(peer -> peer.is(primary))
                || watched.stream().noneMatch(peer -> peer.text("runid").isEmpty());
    }

    private void admitOthersOf(Sentinel known) {
        for (Sentinel.Peer other : known.others()) {
            List<String> failures = new ArrayList<>();
            if (other.isWell()) {
                admit(
                        known.server()
                                .address()
                                .at(other.address().host(), other.address().port()),
                        failures);
            }
            String note =
                    "The Sentinel " + other.address() + " cannot be asked, and will hear of the move from the others.";
            if ((!other.isWell() || !failures.isEmpty()) && !plan.notes.contains(note)) {
                plan.notes.add(note);
            }
        }
    }
}
