package dev.lapse.cli.audit;

import static dev.lapse.cli.testing.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.testing.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Protocol;

/** A stock cluster of two shards, of which the second has a replica. */
class AuditClusterTest {
    private static final long HOUR_MILLIS = 3_600_000;

    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void everyShardIsFoundFromOneNodeAndCountsOnce() throws Exception {
        Server low = node();
        Server high = node();
        Server replica = node();
        low.client().clusterAddSlotsRange(0, 8191);
        high.client().clusterAddSlotsRange(8192, 16_383);
        meet(low, high);
        meet(low, replica);
        meet(replica, high);
        for (Server node : List.of(low, high, replica)) {
            until(() -> node.client().clusterInfo().matches("(?s).*state:ok.*known_nodes:3.*"));
        }
        replica.client().clusterReplicate(high.client().clusterMyId());
        until(() -> replica.info().isLinkUp() && low.client().clusterNodes().contains("slave"));
        low.write("session:{bar}", 200, HOUR_MILLIS);
        high.write("session:{foo}", 300, HOUR_MILLIS);
        high.leaveGhosts("job:{foo}", 500, 0);
        high.awaitReplicas(1);

        Audit whole = Audit.of("--snapshot", replica.uri(), high.uri());
        assertThat(names(whole)).containsExactlyInAnyOrder(low.name(), high.name(), replica.name());
        assertThat(whole.at("/total/shards_counted")).isEqualTo(2);
        assertThat(whole.at("/total/stored/value")).isEqualTo(1000);
        assertThat(whole.at("/total/live/value")).isEqualTo(500);
        assertThat(whole.at("/total/ghosts/value")).isEqualTo(500);
        assertThat(whole.findings()).singleElement().asString().endsWith(high.name());

        for (Server shard : List.of(low, high)) {
            Audit one = Audit.of("--one-shard", "--scan-primary", shard.uri());
            assertThat(names(one)).hasSize(shard.equals(low) ? 1 : 2);
            assertThat(one.at("/total")).isNull();
            assertThat(one.at("/nodes/0/breakdown/prefixes/session:/live/estimated_bytes"))
                    .isNotNull();
        }

        low.client().shutdown();
        Run partial = Run.of(new AuditCommand(), high.uri());
        assertThat(partial.exitCode()).as(partial.toString()).isEqualTo(3);
        assertThat(partial.prose())
                .contains(
                        "The cluster: 2 shards Stored keys 300",
                        "the keys of 1 of the shards",
                        "Could not examine the shard of " + low.name());
    }

    private Server node() throws Exception {
        return servers.stock(folder, "--cluster-enabled", "yes", "--cluster-port", String.valueOf(Programs.freePort()));
    }

    private static void meet(Server one, Server other) {
        Object reply = one.client()
                .sendCommand(
                        Protocol.Command.CLUSTER,
                        "MEET",
                        "127.0.0.1",
                        String.valueOf(other.port()),
                        other.setting("cluster-port"));
        assertThat(Wire.text(reply)).isEqualTo("OK");
    }

    private static List<Object> names(Audit audit) {
        return audit.report().getJSONArray("nodes").toList().stream()
                .<Object>map(node -> ((Map<?, ?>) node).get("name"))
                .toList();
    }
}
