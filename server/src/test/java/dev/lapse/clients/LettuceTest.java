package dev.lapse.clients;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.masterreplica.MasterReplica;
import io.lettuce.core.masterreplica.StatefulRedisMasterReplicaConnection;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LettuceTest {
    @AutoClose
    private final Lapse primary =
            Lapse.builder().set("repl-diskless-sync-delay", "0").start();

    @AutoClose
    private final Lapse replica = Lapse.builder()
            .set("replicaof", "127.0.0.1", String.valueOf(primary.port()))
            .start();

    @AutoClose
    private final RedisClient client = RedisClient.create();

    @BeforeEach
    void writeThroughToTheReplica() {
        try (var connection = client.connect(addressOf(primary))) {
            connection.sync().set("lock", "owner", SetArgs.Builder.px(600_000));
            await().until(() -> connection.sync().waitForReplication(1, 100) == 1);
        }
    }

    @Test
    void findsTheReplicaFromThePrimarysAddress() {
        try (var connection = MasterReplica.connect(client, StringCodec.UTF8, addressOf(primary))) {
            expectReadsFromTheReplica(connection);
        }
    }

    @Test
    void tellsTheRolesInAListOfAddresses() {
        try (var connection =
                MasterReplica.connect(client, StringCodec.UTF8, List.of(addressOf(replica), addressOf(primary)))) {
            expectReadsFromTheReplica(connection);
        }
    }

    private void expectReadsFromTheReplica(StatefulRedisMasterReplicaConnection<String, String> connection) {
        connection.setReadFrom(ReadFrom.REPLICA);
        RedisCommands<String, String> commands = connection.sync();

        assertThat(commands.get("lock")).isEqualTo("owner");
        assertThat(commands.incr("writes")).isEqualTo(1);

        try (var direct = client.connect(addressOf(replica))) {
            assertThat(direct.sync().info("commandstats")).contains("cmdstat_get:calls=1,");
        }
    }

    private static RedisURI addressOf(Lapse server) {
        return RedisURI.create("127.0.0.1", server.port());
    }
}
