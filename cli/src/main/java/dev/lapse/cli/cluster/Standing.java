package dev.lapse.cli.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.cli.quorum.Reading;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import java.util.BitSet;
import java.util.List;

/**
 * What a shard's primary said of it and its cluster.
 *
 * @param cluster its {@code CLUSTER INFO}
 */
record Standing(Shard shard, Reading primary, String id, Info cluster, List<Listing> listings) {
    static Standing of(Shard shard, Reading primary) {
        try (Wire wire = Wire.open(primary.address(), Reading.PATIENCE_MILLIS)) {
            String id = Wire.text(wire.call("CLUSTER", "MYSHARDID"));
            // In this order, so that the slots are those after a move that is said to be over.
            Info cluster = new Info(Wire.text(wire.call("CLUSTER", "INFO")));
            return new Standing(shard, primary, id, cluster, Listing.readAll(wire));
        }
    }

    String name() {
        return primary.name();
    }

    String clusterId() {
        return cluster.text("cluster_id");
    }

    boolean hasLeft() {
        return cluster.number("cluster_shard_left") == 1;
    }

    boolean isGiving() {
        return !cluster.text("cluster_move").equals("none");
    }

    /** Whether it has let go of the slots, and waits for the receiver to take them. */
    boolean hasReleased() {
        return cluster.text("cluster_move").equals("released");
    }

    /** Why its last move was given up, or empty. */
    String failure() {
        return cluster.text("cluster_move_failure");
    }

    String feedKey() {
        return cluster.text("cluster_feed_key");
    }

    BitSet slots() {
        return listings.stream()
                .filter(listing -> listing.has(primary.entry()))
                .findFirst()
                .map(Listing::slots)
                .orElseGet(BitSet::new);
    }

    Plan.Holding holding() {
        return new Plan.Holding(id, slots(), Slot.of(Bytes.of(feedKey())));
    }

    String moveProgress() {
        return hasReleased()
                ? "waiting for the receiver to take them over"
                : cluster.number("cluster_move_percent") + "% copied";
    }
}
