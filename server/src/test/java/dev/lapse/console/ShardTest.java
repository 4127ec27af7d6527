package dev.lapse.console;

import static org.assertj.core.api.Assertions.assertThat;

import org.json.JSONObject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The console of a cluster's shard. */
class ShardTest {
    @AutoClose
    private final TwoShards shards = new TwoShards();

    private final Desk desk = new Desk(shards.first);

    @Test
    void theMetricsTellOfSlotsSilenceAndAMove() {
        assertThat(desk.metrics())
                .containsEntry("lapse_cluster_slots", 15_384.0)
                .containsEntry("lapse_cluster_shards", 2.0)
                .containsEntry("lapse_cluster_shards_answering", 2.0)
                .containsEntry("lapse_cluster_moving_slots", 0.0);

        Object receiver = shards.second.connect().call("CLUSTER MYSHARDID");
        shards.second.stop();
        shards.first.connect().run("CLUSTER MOVESLOTS " + receiver + " 13000 13009");
        shards.world.advance(5000);

        assertThat(desk.metrics())
                .containsEntry("lapse_cluster_slots", 15_384.0)
                .containsEntry("lapse_cluster_shards_answering", 1.0)
                .containsEntry("lapse_cluster_moving_slots", 10.0);
    }

    @Test
    void otherShardsPrefixesAreForThoseWhoMayCountThem() {
        assertThat(otherShard().getJSONArray("liveByPrefix").toList()).containsExactly(2);

        shards.first.connect().run("ACL SETUSER default -keycount");

        assertThat(otherShard().getLong("live")).isEqualTo(3);
        assertThat(otherShard().getJSONArray("liveByPrefix")).isEmpty();
    }

    private JSONObject otherShard() {
        return Desk.objects(desk.get("/api/state").json().getJSONObject("cluster"), "shards").stream()
                .filter(shard -> !shard.getBoolean("own"))
                .findFirst()
                .orElseThrow();
    }
}
