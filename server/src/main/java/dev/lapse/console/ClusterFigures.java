package dev.lapse.console;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lapse.bytes.Bytes;
import dev.lapse.cluster.ClusterStatus;
import dev.lapse.cluster.SlotSet;
import java.io.IOException;
import java.util.List;

/** A shard's part of {@code /metrics} and of {@code /api/state}. */
record ClusterFigures(ClusterStatus status) {
    /** There are no sums of keys: Prometheus adds up the primaries' own counts, and knows when it lacks one. */
    void addTo(Exposition page) {
        page.gauge("lapse_cluster_slots", "The slots that this shard owns.")
                .set(status.shards().stream()
                        .filter(ClusterStatus.Shard::own)
                        .mapToInt(shard -> shard.slots().size())
                        .sum());
        page.gauge("lapse_cluster_shards", "The shards of the cluster.")
                .set(status.shards().size());
        page.gauge("lapse_cluster_shards_answering", "The shards that this member has heard in the last 3 seconds.")
                .set(status.shards().stream()
                        .filter(shard -> shard.live() != null)
                        .count());
        page.gauge("lapse_cluster_moving_slots", "The slots that this shard is giving to another, or 0.")
                .set(movingSlots());
    }

    /** Only the counts of these prefixes are written, in their order. What a shard has not said is null. */
    void writeTo(JsonGenerator json, List<Bytes> prefixes) throws IOException {
        json.writeObjectFieldStart("cluster");
        json.writeNumberField("movingSlots", movingSlots());
        json.writeNumberField("movePercentage", status.movePercentage());
        Response.writeObjects("shards", status.shards(), json, shard -> {
            json.writeStringField("primary", shard.primary().name());
            json.writeBooleanField("own", shard.own());
            json.writeNumberField("members", shard.members());
            json.writeNumberField("membersUp", shard.membersUp());
            json.writeNumberField("slots", shard.slots().size());
            json.writeStringField("ranges", shard.slots().toString());
            json.writeObjectField("live", shard.live());
            json.writeArrayFieldStart("liveByPrefix");
            for (Bytes prefix : prefixes) {
                json.writeObject(shard.liveByPrefix().get(prefix));
            }
            json.writeEndArray();
        });
        json.writeEndObject();
    }

    private int movingSlots() {
        SlotSet move = status.move();
        return move == null ? 0 : move.size();
    }
}
