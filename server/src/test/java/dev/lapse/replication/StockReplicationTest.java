package dev.lapse.replication;

import static dev.lapse.replication.Daemon.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.testing.Programs;
import dev.lapse.testing.StockRedis;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;
import redis.clients.jedis.params.SetParams;

class StockReplicationTest {
    @TempDir
    Path folder;

    private static void follow(Jedis replica, int port) {
        replica.replicaof("127.0.0.1", port);
        eventually(() -> replica.info("replication").contains("master_link_status:up"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void followsRedisAndCountsOnlyTheLiving(String diskless) {
        try (StockRedis redis = new StockRedis(folder, "--repl-diskless-sync", diskless, "--requirepass", "secret");
                Lapse lapse = Lapse.builder().set("masterauth", "secret").start();
                Jedis primary = redis.connect();
                Jedis replica = new Jedis("127.0.0.1", lapse.port(), 30_000)) {
            primary.auth("secret");
            primary.sendCommand(() -> "DEBUG".getBytes(UTF_8), "SET-ACTIVE-EXPIRE", "0");
            primary.hset("synced", "field", "value");
            follow(replica, redis.port());
            primary.clientKill(ClientKillParams.clientKillParams().type(ClientType.SLAVE));
            primary.set("lock", "owner", SetParams.setParams().px(1));
            primary.incr("n");

            eventually(() -> replica.exists("n") && replica.dbSize() == 2);
            eventually(() -> !replica.info("replication").contains("replica_stale_cause"));
            assertThat(replica.info("replication"))
                    .contains("replica_staleness_ms:")
                    .doesNotContain("inferred");
            assertThat(primary.dbSize()).isEqualTo(3);
            assertThat(replica.hget("synced", "field")).isEqualTo("value");
            assertThat(primary.info("stats")).contains("sync_full:1\r", "sync_partial_ok:1\r");
        }
    }

    @Test
    void handsOverToRedisAndTakesBackWithoutAFullSync() {
        try (StockRedis redis = new StockRedis(folder);
                Lapse lapse = Lapse.start();
                Jedis theirs = redis.connect();
                Jedis ours = new Jedis("127.0.0.1", lapse.port(), 30_000)) {
            ours.set("lock", "owner", SetParams.setParams().ex(1000));
            follow(theirs, lapse.port());
            ours.incr("n");
            assertThat(ours.waitReplicas(1, 30_000)).isEqualTo(1);
            assertThat(theirs.pexpireTime("lock")).isEqualTo(ours.pexpireTime("lock"));

            ours.failover();
            eventually(() -> ours.info("replication").contains("master_link_status:up"));
            assertThat(theirs.incr("n")).isEqualTo(2);
            theirs.failover();
            eventually(() -> theirs.info("replication").contains("master_link_status:up"));

            assertThat(ours.incr("n")).isEqualTo(3);
            assertThat(theirs.info("stats")).contains("sync_full:0\r");
            assertThat(ours.info("stats")).contains("sync_full:1\r", "sync_partial_ok:1\r");
        }
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void redisCliTakesABackupThatRedisLoads() throws Exception {
        try (Lapse lapse = Lapse.start();
                Jedis client = new Jedis("127.0.0.1", lapse.port(), 30_000)) {
            client.set("k", "v");
            Programs.run(folder, "", "redis-cli", "-p", String.valueOf(lapse.port()), "--rdb", "dump.rdb");
        }
        try (StockRedis redis = new StockRedis(folder);
                Jedis client = redis.connect()) {
            assertThat(client.get("k")).isEqualTo("v");
        }
    }
}
