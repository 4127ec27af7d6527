package dev.lapse.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.ratis.LapseQuorum;
import dev.lapse.testing.Patience;
import dev.lapse.testing.SocketClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.api.sync.RedisAdvancedClusterCommands;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.params.SetParams;

/** Each library is given one address, and has to find the shard that its keys move to, and then that shard's heir. */
class ClusterClientsTest {
    private static final long OTHER_THREAD = -2;

    @AutoClose
    private final LapseQuorum first = LapseQuorum.start(1, settings -> settings.set("cluster-enabled", "yes"));

    @AutoClose
    private final LapseQuorum second = LapseQuorum.start(3, settings -> settings.set("cluster-enabled", "yes"));

    private final int port = first.primary().port();

    @AutoClose
    private final RedisClusterClient jedis = RedisClusterClient.create(new HostAndPort("127.0.0.1", port));

    @AutoClose("shutdown")
    private final io.lettuce.core.cluster.RedisClusterClient lettuceClient =
            io.lettuce.core.cluster.RedisClusterClient.create("redis://127.0.0.1:" + port);

    @AutoClose("shutdown")
    private final RedissonClient redisson = connectRedisson();

    private final RedisAdvancedClusterCommands<String, String> lettuce = connectLettuce();
    private final RLock redissonLock = redisson.getLock("{foo}redisson");
    private long count;

    @Test
    void locksStayHeldAndWritesGoOnThroughAMoveAndAFailover() throws Exception {
        assertThat(jedis.set("{foo}jedis", "mine", SetParams.setParams().nx().ex(300)))
                .isEqualTo("OK");
        assertThat(lettuce.set("{foo}lettuce", "mine", SetArgs.Builder.nx().ex(300)))
                .isEqualTo("OK");
        assertThat(redissonLock.tryLock(0, 300, TimeUnit.SECONDS)).isTrue();

        try (SocketClient giver = new SocketClient(port);
                SocketClient receiver = new SocketClient(second.primary().port())) {
            eventually(
                    "the shard to join",
                    () -> receiver.call("CLUSTER", "MEET", "127.0.0.1", port).equals("OK"));
            Object id = receiver.call("CLUSTER", "MYSHARDID");
            eventually(
                    "the move to begin",
                    () -> giver.call("CLUSTER", "MOVESLOTS", id, 12_000, 12_300).equals("OK"));
            // No request fails in a move, so these are not tried again.
            Patience.await("the move to end").until(() -> {
                assertThat(jedis.incr("{foo}count")).isEqualTo(++count);
                assertThat(lettuce.incr("{foo}count")).isEqualTo(++count);
                return giver.call("CLUSTER", "INFO").toString().contains("cluster_move:none");
            });
            assertThat(receiver.call("DBSIZE")).isEqualTo(4L);
        }
        assertThatAllCarryOn();

        second.kill(second.primary());
        assertThatAllCarryOn();

        assertThat(jedis.get("{foo}count")).isEqualTo(String.valueOf(count));
        redissonLock.unlock();
        assertThat(redissonLock.tryLockAsync(OTHER_THREAD).get()).isTrue();
    }

    private void assertThatAllCarryOn() {
        eventually("Jedis to write", () -> jedis.set("{foo}by jedis", "v").equals("OK"));
        eventually("Lettuce to write", () -> lettuce.set("{foo}by lettuce", "v").equals("OK"));
        eventually(
                "Redisson to write",
                () -> redisson.getAtomicLong("{foo}by redisson").incrementAndGet() > 0);

        assertThat(jedis.set("{foo}jedis", "theirs", SetParams.setParams().nx()))
                .isNull();
        assertThat(lettuce.set("{foo}lettuce", "theirs", SetArgs.Builder.nx())).isNull();
        assertThat(redissonLock.tryLockAsync(OTHER_THREAD).toCompletableFuture().join())
                .isFalse();
    }

    private static void eventually(String what, Callable<Boolean> step) {
        Patience.await(what)
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptions()
                .until(step);
    }

    private RedisAdvancedClusterCommands<String, String> connectLettuce() {
        lettuceClient.setOptions(ClusterClientOptions.builder()
                .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                        .enablePeriodicRefresh(Duration.ofSeconds(1))
                        .build())
                .build());
        var connection = lettuceClient.connect();
        connection.setTimeout(Duration.ofSeconds(10));
        return connection.sync();
    }

    private RedissonClient connectRedisson() {
        Config config = new Config().setThreads(2).setNettyThreads(2);
        config.useClusterServers()
                .addNodeAddress("redis://127.0.0.1:" + port)
                .setScanInterval(500)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1)
                .setTimeout(10_000);
        return Redisson.create(config);
    }
}
