package dev.lapse.cli.audit;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.WireException;
import java.util.ArrayList;
import java.util.List;

/** Finds a primary and all its replicas, starting from any of them. */
final class Topology {
    private final List<Node> nodes = new ArrayList<>();
    private final List<String> gaps;

    private Topology(List<String> gaps) {
        this.gaps = gaps;
    }

    /** Returns the nodes with the topmost first. A given node must answer; any other that does not becomes a gap. */
    static List<Node> discover(List<Address> given, List<String> gaps) {
        Topology topology = new Topology(gaps);
        given.forEach(address -> topology.admit(requireFigures(Node.reach(address))));
        Node top = topology.findTop();
        topology.nodes.remove(top);
        topology.nodes.add(0, top);
        for (int i = 0; i < topology.nodes.size(); i++) {
            topology.findReplicas(topology.nodes.get(i));
        }
        return topology.nodes;
    }

    /** Such a member leaves its counts out, which would read as no ghosts. */
    private static Node requireFigures(Node node) {
        String trouble = node.earlier.text("quorum_trouble");
        if (!trouble.isEmpty()) {
            throw new IllegalArgumentException(node.address + " has no figures: " + trouble);
        }
        return node;
    }

    private Node admit(Node reached) {
        for (Node known : nodes) {
            if (known.isSameServerAs(reached)) {
                return known;
            }
        }
        nodes.add(reached);
        return reached;
    }

    private Node findTop() {
        Node top = nodes.stream().filter(node -> !node.isReplica()).findFirst().orElseGet(() -> climb(nodes.get(0)));
        for (Node node : nodes) {
            if (!node.equals(top) && (!node.isReplica() || isStranger(node, top))) {
                throw new IllegalArgumentException(
                        node.address + " is not a replica of " + top.address + "; audit one primary at a time");
            }
            if (!node.equals(top) && node.upstream == null && !top.isReplica()) {
                node.upstream = top;
            }
        }
        return top;
    }

    private Node climb(Node start) {
        Node node = start;
        while (node.isReplica() && node.upstream == null) {
            Address address =
                    node.address.announced(node.earlier.text("master_host"), (int) node.earlier.number("master_port"));
            Node above;
            try {
                above = Node.reach(address);
            } catch (WireException e) {
                gaps.add("Could not examine the primary of " + node.address + ": " + e.getMessage() + ".");
                break;
            }
            if (isStranger(node, above)) {
                gaps.add("From here, " + address + " is not the primary of " + node.address + ". Give its URI too.");
                break;
            }
            node.upstream = admit(above);
            node = node.upstream;
        }
        return node;
    }

    private void findReplicas(Node parent) {
        List<String> missed = new ArrayList<>();
        for (Info line : parent.earlier.numbered("slave").values()) {
            // A client that is only fetching a snapshot is listed too, with no port.
            if (line.number("port") > 0) {
                Address address = parent.address.announced(line.text("ip"), (int) line.number("port"));
                try {
                    Node replica = Node.reach(address);
                    if (replica.isReplica() && !isStranger(replica, parent)) {
                        admit(replica).upstream = parent;
                    } else {
                        missed.add("From here, " + address + " is not a replica of " + parent.address + ".");
                    }
                } catch (WireException e) {
                    missed.add("Could not examine a replica of " + parent.address + ": " + e.getMessage() + ".");
                }
            }
        }
        // Behind a port mapping the announced addresses are no use, and the user gives the right ones instead.
        long found = nodes.stream().filter(node -> parent.equals(node.upstream)).count();
        if (found < parent.earlier.number("connected_slaves")) {
            missed.forEach(gap -> gaps.add(gap + " If it has another address, give that URI too."));
        }
    }

    private static boolean isStranger(Node replica, Node primary) {
        return replica.earlier.isLinkUp() && !replica.earlier.sharesHistoryWith(primary.earlier);
    }
}
