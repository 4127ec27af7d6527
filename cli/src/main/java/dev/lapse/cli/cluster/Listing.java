package dev.lapse.cli.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.cli.remote.Wire;
import dev.lapse.config.MemberAddress;
import dev.lapse.host.Endpoint;
import java.util.BitSet;
import java.util.List;

/**
 * A shard as some member lists it in {@code CLUSTER SHARDS}.
 *
 * @param members its primary first
 */
record Listing(List<Endpoint> members, BitSet slots) {
    static List<Listing> readAll(Wire wire) {
        return wire.list("CLUSTER", "SHARDS").stream().map(Listing::of).toList();
    }

    private static Listing of(Object reply) {
        List<?> fields = (List<?>) reply;
        List<?> ends = (List<?>) fields.get(1);
        BitSet slots = new BitSet();
        for (int at = 0; at < ends.size(); at += 2) {
            slots.set(((Long) ends.get(at)).intValue(), ((Long) ends.get(at + 1)).intValue() + 1);
        }
        List<?> nodes = (List<?>) fields.get(3);
        return new Listing(
                nodes.stream()
                        .map(Wire::fields)
                        .map(node -> new Endpoint(
                                requireNonNull(node.get("endpoint")),
                                Integer.parseInt(requireNonNull(node.get("port")))))
                        .toList(),
                slots);
    }

    String name() {
        return members.get(0).toString();
    }

    boolean has(MemberAddress member) {
        return members.contains(new Endpoint(member.host(), member.port()));
    }
}
