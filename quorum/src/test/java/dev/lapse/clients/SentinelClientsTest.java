package dev.lapse.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.ratis.LapseQuorum;
import dev.lapse.testing.Patience;
import dev.lapse.testing.SocketClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.params.SetParams;

/** Each library is given the members as its Sentinels, once, and has to find every later primary by itself. */
class SentinelClientsTest {
    private static final long OTHER_THREAD = -2;

    @AutoClose
    private final LapseQuorum quorum = LapseQuorum.start(3);

    @AutoClose
    private final RedisSentinelClient jedis = RedisSentinelClient.builder()
            .masterName(quorum.name())
            .sentinels(quorum.sentinels().stream().map(HostAndPort::from).collect(Collectors.toSet()))
            .build();

    @AutoClose("shutdown")
    private final io.lettuce.core.RedisClient lettuceClient = io.lettuce.core.RedisClient.create();

    @AutoClose("shutdown")
    private final RedissonClient redisson = connectRedisson();

    private final RedisCommands<String, String> lettuce = connectLettuce();
    private final RLock redissonLock = redisson.getLock("redisson");
    private int round;

    @Test
    void locksStayHeldAndWritesGoOnThroughAKillAndAHandover() throws Exception {
        assertThat(jedis.set("jedis", "mine", SetParams.setParams().nx().ex(300)))
                .isEqualTo("OK");
        assertThat(lettuce.set("lettuce", "mine", SetArgs.Builder.nx().ex(300))).isEqualTo("OK");
        assertThat(redissonLock.tryLock(0, 300, TimeUnit.SECONDS)).isTrue();

        Lapse victim = quorum.primary();
        quorum.kill(victim);
        assertThatAllCarryOn();

        quorum.restart(victim);
        try (SocketClient operator = new SocketClient(quorum.primary().port())) {
            assertThat(operator.call("QUORUM", "HANDOVER")).isEqualTo("OK");
        }
        assertThatAllCarryOn();

        redissonLock.unlock();
        assertThat(redissonLock.tryLockAsync(OTHER_THREAD).get()).isTrue();
    }

    private void assertThatAllCarryOn() {
        String value = String.valueOf(++round);
        eventually("Jedis", () -> jedis.set("by jedis", value).equals("OK"));
        eventually("Lettuce", () -> lettuce.set("by lettuce", value).equals("OK"));
        eventually("Redisson", () -> redisson.getAtomicLong("by redisson").incrementAndGet() > 0);

        assertThat(jedis.set("jedis", "theirs", SetParams.setParams().nx())).isNull();
        assertThat(lettuce.set("lettuce", "theirs", SetArgs.Builder.nx())).isNull();
        assertThat(redissonLock.tryLockAsync(OTHER_THREAD).toCompletableFuture().join())
                .isFalse();
        assertThat(jedis.mget("by jedis", "by lettuce")).containsOnly(value);
    }

    private static void eventually(String library, Callable<Boolean> write) {
        Patience.await(library + " to write again")
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptions()
                .until(write);
    }

    private RedisCommands<String, String> connectLettuce() {
        RedisURI.Builder uri =
                RedisURI.builder().withSentinelMasterId(quorum.name()).withTimeout(Duration.ofSeconds(10));
        quorum.members().forEach(member -> uri.withSentinel("127.0.0.1", member.port()));
        return lettuceClient.connect(uri.build()).sync();
    }

    private RedissonClient connectRedisson() {
        Config config = new Config().setThreads(2).setNettyThreads(2);
        config.useSentinelServers()
                .setMasterName(quorum.name())
                .addSentinelAddress(quorum.sentinels().stream()
                        .map(address -> "redis://" + address)
                        .toArray(String[]::new))
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1)
                .setTimeout(10_000);
        return Redisson.create(config);
    }
}
