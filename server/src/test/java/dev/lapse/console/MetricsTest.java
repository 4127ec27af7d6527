package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.console.Desk.Reply;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestNode;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetricsTest extends NodeTest {
    private final Desk desk = new Desk(node);

    @Test
    void countsTheLivingAndTheDeadByDatabaseAndPrefix() {
        client.run("CONFIG SET counted-prefixes 'job: job:mail:'", "DEBUG SET-ACTIVE-EXPIRE 0");
        client.run("SET job:1 a EX 30", "SET job:mail:2 b EX 600", "SET job:mail:3 c PX 5", "SET other d EX 9000");
        client.run("SELECT 3", "SET job:9 e PX 5");
        world.advance(2005);
        assertThat(desk.metrics())
                .containsEntry("lapse_live_keys{db=\"0\"}", 3.0)
                .containsEntry("lapse_ghost_keys{db=\"0\"}", 1.0)
                .containsEntry("lapse_prefix_live_keys{db=\"0\",prefix=\"job:\"}", 2.0)
                .containsEntry("lapse_prefix_live_keys{db=\"0\",prefix=\"job:mail:\"}", 1.0)
                .containsEntry("lapse_prefix_ghost_keys{db=\"0\",prefix=\"job:mail:\"}", 1.0)
                .containsEntry("lapse_expiring_keys{db=\"0\",within=\"1m\"}", 1.0)
                .containsEntry("lapse_expiring_keys{db=\"0\",within=\"1h\"}", 2.0)
                .containsEntry("lapse_oldest_ghost_age_seconds{db=\"0\"}", 2.0)
                .containsEntry("lapse_live_keys{db=\"3\"}", 0.0)
                .containsEntry("lapse_prefix_ghost_keys{db=\"3\",prefix=\"job:\"}", 1.0)
                .doesNotContainKey("lapse_live_keys{db=\"1\"}");
        Map<String, Double> metrics = desk.metrics();
        assertThat(metrics.get("lapse_ghost_bytes{db=\"0\"}") + metrics.get("lapse_ghost_bytes{db=\"3\"}"))
                .isPositive()
                .isEqualTo(Double.valueOf(client.info().get("ghost_bytes")));
    }

    @Test
    void aDatabaseThatEmptiesEndsInAZero() {
        client.run("SELECT 5", "SET k v EX 2");
        world.advance(3000);
        assertThat(desk.metrics()).containsEntry("lapse_live_keys{db=\"5\"}", 0.0);
    }

    @Test
    void namesTheGroupThatHoldsAFeedUntilItLetsGo() {
        client.run("CONFIG SET expiry-feed-prefixes job: expiry-feed-max-bytes 20000", "SELECT 3");
        client.callWords("XGROUP", "CREATE", "__expired__", "slow\"\n", "0", "MKSTREAM");
        for (int job = 0; job < 100; job++) {
            client.run("SET job:" + job + " " + "v".repeat(1000) + " PX 1");
        }
        world.advance(200);
        assertThat(desk.metrics().get("lapse_expiry_feed_held_bytes{db=\"3\",group=\"slow\\\"\\\\x0a\"}"))
                .isBetween(100_000.0, 200_000.0);

        client.callWords("XGROUP", "DESTROY", "__expired__", "slow\"\n");
        assertThat(desk.get("/metrics").body()).doesNotContain("lapse_expiry_feed_held_bytes");
    }

    @Test
    void theLagIsAHistogramInSeconds() {
        client.run("SET prompt v PX 5");
        world.advance(10);
        client.run("SET late v PX 5");
        world.jump(205);
        world.settle();
        assertThat(desk.metrics())
                .containsEntry("lapse_expired_keys_total", 2.0)
                .containsEntry("lapse_expiry_lag_seconds_bucket{le=\"0.1\"}", 1.0)
                .containsEntry("lapse_expiry_lag_seconds_bucket{le=\"0.5\"}", 2.0)
                .containsEntry("lapse_expiry_lag_seconds_count", 2.0)
                .containsEntry("lapse_expiry_lag_seconds_sum", 0.201);
    }

    @Test
    void prefixesOfAnyBytesGetLabelsOfTheirOwn() {
        client.callWords("CONFIG", "SET", "counted-prefixes", "\"\\xff\" \"\\xfe\" \"a\\\"\\n\" 任务:".getBytes(UTF_8));
        client.callWords("SET", new byte[] {(byte) 0xff, '1'}, "v");
        assertThat(desk.metrics())
                .containsEntry("lapse_prefix_live_keys{db=\"0\",prefix=\"\\\\xff\"}", 1.0)
                .containsEntry("lapse_prefix_live_keys{db=\"0\",prefix=\"\\\\xfe\"}", 0.0)
                .containsEntry("lapse_prefix_live_keys{db=\"0\",prefix=\"a\\\"\\\\x0a\"}", 0.0)
                .containsEntry("lapse_prefix_live_keys{db=\"0\",prefix=\"任务:\"}", 0.0);
    }

    @Test
    void aScrapeNeitherWaitsForARecountNorReportsHalfOfOne() {
        String series = "lapse_prefix_live_keys{db=\"0\",prefix=\"job:\"}";
        client.run("DEBUG POPULATE 1000 job", "CONFIG SET counted-prefixes job:");
        assertThat(desk.metrics())
                .containsEntry("lapse_live_keys{db=\"0\"}", 1000.0)
                .doesNotContainKey(series);
        assertThat(node.engine().keyspace().database(0).counts().isRecounting()).isTrue();
        world.advance(200);
        assertThat(desk.metrics()).containsEntry(series, 1000.0);
    }

    @Test
    void followsTheLinkAndTheClockFromBothEnds() {
        TestNode replica = world.start();
        Desk replicaDesk = new Desk(replica);
        replica.clock().step(-4000);
        replica.connect().run("REPLICAOF 127.0.0.1 " + node.port());
        world.advance(7000);
        assertThat(desk.metrics())
                .containsEntry("lapse_is_primary", 1.0)
                .containsEntry("lapse_online_replicas", 1.0)
                .doesNotContainKey("lapse_link_up");
        assertThat(replicaDesk.metrics())
                .containsEntry("lapse_is_primary", 0.0)
                .containsEntry("lapse_link_up", 1.0)
                .containsEntry("lapse_clock_offset_seconds", 4.0)
                .containsEntry("lapse_clock_source{source=\"primary\"}", 1.0);
        node.stop();
        world.advance(1000);
        assertThat(replicaDesk.metrics()).containsEntry("lapse_link_up", 0.0);
    }

    @Test
    void aReplicaIsReadyOnceItHasSyncedAndWhileItServesReads() {
        TestNode replica = world.start("--replicaof", "127.0.0.1", "1");
        Desk replicaDesk = new Desk(replica);
        assertThat(replicaDesk.get("/readyz")).isEqualTo(new Reply(503, "unsynced\n"));
        assertThat(replicaDesk.get("/healthz")).isEqualTo(new Reply(200, "ok\n"));
        replica.connect().run("REPLICAOF 127.0.0.1 " + node.port());
        world.advance(7000);
        assertThat(replicaDesk.get("/readyz")).isEqualTo(new Reply(200, "ready\n"));
        node.stop();
        world.advance(1000);
        assertThat(replicaDesk.get("/readyz").status()).isEqualTo(200);
        replica.connect().run("CONFIG SET replica-serve-stale-data no counted-prefixes job:");
        assertThat(replicaDesk.get("/readyz")).isEqualTo(new Reply(503, "stale\n"));
        assertThat(replicaDesk.get("/api/jobs?prefix=job:").status()).isEqualTo(503);
    }

    @Test
    void aNodeThatIsLoadingIsAliveAndNotReady() {
        node.engine().obstacles().set(Obstacle.LOADING, "LOADING for now");
        assertThat(desk.get("/readyz")).isEqualTo(new Reply(503, "loading\n"));
        assertThat(desk.get("/healthz").status()).isEqualTo(200);
        assertThat(desk.metrics()).containsEntry("lapse_ready", 0.0).doesNotContainKey("lapse_live_keys{db=\"0\"}");
    }

    @Test
    void aStalledLinkIsUpAndStaleAndLeavesAGapInTheHistory() {
        Desk replicaDesk = new Desk(world.start("--replicaof", "127.0.0.1", String.valueOf(node.port())));
        assertThat(replicaDesk.metrics()).containsEntry("lapse_link_stale", 0.0);
        world.wires().forEach(wire -> wire.hold(true));
        world.advance(5000);

        assertThat(replicaDesk.metrics())
                .containsEntry("lapse_link_up", 1.0)
                .containsEntry("lapse_link_stale", 1.0)
                .containsEntry("lapse_link_staleness_seconds", 5.0);
        assertThat(Desk.objects(replicaDesk.get("/api/state").json(), "history"))
                .extracting(sample -> sample.opt("live"))
                .containsExactly(0, 0, 0, null, null);
    }
}
