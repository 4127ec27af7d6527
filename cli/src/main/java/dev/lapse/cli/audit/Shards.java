package dev.lapse.cli.audit;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The shards of a cluster, found from any of its nodes.
 *
 * @param found the nodes of each shard that could be reached, with the topmost first
 * @param size how many shards there are
 */
record Shards(List<List<Node>> found, int size) {
    /** A line of {@code CLUSTER NODES}. A shard goes by its primary's id. */
    private record Line(String id, String host, int port, List<String> flags, String shard, boolean hasSlots) {
        static Line parse(String text) {
            String[] words = text.split(" ", -1);
            String address = words[1].replaceFirst("[@,].*", "");
            int colon = address.lastIndexOf(':');
            return new Line(
                    words[0],
                    address.substring(0, colon).replaceAll("[\\[\\]]", ""),
                    Integer.parseInt(address.substring(colon + 1)),
                    List.of(words[2].split(",", -1)),
                    words[3].equals("-") ? words[0] : words[3],
                    words.length > 8);
        }

        /** A primary that failed and was replaced stays listed, without slots. */
        boolean leadsShard() {
            return flags.contains("master") && (hasSlots || !(flags.contains("fail") || flags.contains("noaddr")));
        }
    }

    /** Empty unless the first address is of a cluster that will list its nodes. A given node must answer. */
    static Optional<Shards> discover(List<Address> given, List<String> gaps) {
        Address first = given.get(0);
        if (!Node.reach(first).earlier.isCluster()) {
            return Optional.empty();
        }
        List<Line> lines;
        try {
            lines = list(first);
        } catch (WireException e) {
            gaps.add("Only the shard of " + first + " was examined: " + e.getMessage() + ".");
            return Optional.empty();
        }
        Map<String, Address> givenById = new HashMap<>();
        for (Address address : given) {
            String id = idOf(address);
            if (lines.stream().noneMatch(line -> line.id().equals(id))) {
                throw new IllegalArgumentException(address + " is not in the cluster of " + first);
            }
            givenById.put(id, address);
        }
        List<Line> primaries = lines.stream().filter(Line::leadsShard).toList();
        List<List<Node>> found = new ArrayList<>();
        for (Line primary : primaries) {
            List<Line> members = lines.stream()
                    .filter(line -> line.shard().equals(primary.id()))
                    .toList();
            try {
                found.add(Topology.discover(addressesOf(members, givenById, first), gaps));
            } catch (WireException | IllegalArgumentException e) {
                gaps.add("Could not examine the shard of " + first.announced(primary.host(), primary.port()) + ": "
                        + e.getMessage() + ". If a node of it has another address, give that URI too.");
            }
        }
        return Optional.of(new Shards(found, primaries.size()));
    }

    /** Each is asked who it is: behind a port mapping an announced address may lead to another node, which would count twice. */
    private static List<Address> addressesOf(List<Line> members, Map<String, Address> givenById, Address lister) {
        List<Address> addresses = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        for (Line member : members) {
            Address address = givenById.getOrDefault(member.id(), lister.announced(member.host(), member.port()));
            try {
                if (member.host().isEmpty() && !givenById.containsKey(member.id())) {
                    failures.add("the cluster knows no address of it");
                } else if (idOf(address).equals(member.id())) {
                    addresses.add(address);
                } else {
                    failures.add("from here, " + address + " is another node");
                }
            } catch (WireException e) {
                failures.add(e.getMessage());
            }
        }
        if (addresses.isEmpty()) {
            throw new IllegalArgumentException(String.join("; ", failures));
        }
        return addresses;
    }

    private static String idOf(Address node) {
        return list(node).stream()
                .filter(line -> line.flags().contains("myself"))
                .map(Line::id)
                .findFirst()
                .orElse("");
    }

    private static List<Line> list(Address node) {
        try (Wire wire = Wire.open(node)) {
            return Wire.text(wire.call("CLUSTER", "NODES"))
                    .lines()
                    .map(Line::parse)
                    .toList();
        }
    }
}
