package dev.lapse.replication;

import static dev.lapse.replication.Daemon.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.ServerThread;
import dev.lapse.config.Config;
import dev.lapse.testing.Programs;
import dev.lapse.testing.StockRedis;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.params.SetParams;

class SentinelTest {
    private static final String HOST = "127.0.0.1";

    private final int firstPort = Programs.freePort();
    private final int sentinelPort = Programs.freePort();

    @TempDir
    Path folder;

    @Test
    void failsOverAMixedGroupWhoseClientsFollow() throws IOException {
        Path config =
                Files.writeString(folder.resolve("first.conf"), "port %d\ndir \"%s\"\n".formatted(firstPort, folder));
        try (ServerThread first = startFrom(config);
                Lapse heir = Lapse.builder()
                        .set("replicaof", HOST, "" + firstPort)
                        .set("replica-priority", "1")
                        .start();
                StockRedis redis = new StockRedis(
                        Files.createDirectory(folder.resolve("redis")), "--replicaof", HOST, "" + firstPort);
                Daemon sentinel = startSentinel();
                RedisSentinelClient jedis = RedisSentinelClient.builder()
                        .masterName("jobs")
                        .sentinels(Set.of(new HostAndPort(HOST, sentinelPort)))
                        .build();
                RedisClient lettuceClient = RedisClient.create(
                        RedisURI.Builder.sentinel(HOST, sentinelPort, "jobs").build())) {
            RedisCommands<String, String> lettuce = lettuceClient.connect().sync();
            jedis.set("lock", "owner", SetParams.setParams().ex(1000));
            awaitGroupUnder(firstPort);
            assertThat(sentinel.isRunning()).isTrue();

            ask(firstPort, Jedis::shutdown);
            first.awaitStop();
            eventually(() -> "OK".equals(jedis.set("by", "jedis"))
                    && jedis.getCurrentMaster().getPort() == heir.port());
            assertThat(jedis.set("lock", "thief", SetParams.setParams().nx())).isNull();
            eventually(() -> "OK".equals(lettuce.set("by", "lettuce")));

            try (ServerThread returned = startFrom(config)) {
                awaitGroupUnder(heir.port());
                eventually(() -> "lettuce".equals(read(returned.port(), client -> client.get("by"))));
                assertThat(Files.readString(config)).contains("replicaof " + HOST + " " + heir.port());

                ask(returned.port(), client -> client.configSet("replica-priority", "0"));
                eventually(() -> replicas()
                        .anyMatch(replica -> replica.get("slave-priority").equals("0")));
                eventually(() -> "OK".equals(read(sentinelPort, client -> client.sentinelFailover("jobs"))));
                awaitGroupUnder(redis.port());
                eventually(() -> "OK".equals(jedis.set("by", "redis")));
                eventually(() -> "redis".equals(read(heir.port(), client -> client.get("by"))));
                assertThat(jedis.get("lock")).isEqualTo("owner");
            }
        }
    }

    private static ServerThread startFrom(Path config) {
        return ServerThread.standalone(Config.fromArguments(List.of(config.toString())));
    }

    private Daemon startSentinel() throws IOException {
        Files.writeString(folder.resolve("sentinel.conf"), """
                bind %s
                port %d
                sentinel monitor jobs %s %d 1
                sentinel down-after-milliseconds jobs 3000
                sentinel failover-timeout jobs 5000
                """.formatted(HOST, sentinelPort, HOST, firstPort));
        Daemon sentinel = new Daemon(folder, sentinelPort, "redis-server", "sentinel.conf", "--sentinel");
        // Its usual periods would make this take a minute, and on a busy machine it would distrust its own clock.
        // The ping period stays: it also sets how fresh a replica's INFO must be for it to be promoted.
        String[] hurry = "DEBUG info-period 300 publish-period 200 tilt-trigger 60000".split(" ");
        ask(sentinelPort, client -> client.sendCommand(() -> "SENTINEL".getBytes(UTF_8), hurry));
        return sentinel;
    }

    /** Until Sentinel sees both other nodes as healthy replicas of this one. */
    private void awaitGroupUnder(int primaryPort) {
        eventually(() -> replicas()
                        .filter(replica -> replica.get("flags").equals("slave")
                                && replica.get("master-port").equals("" + primaryPort)
                                && replica.get("master-link-status").equals("ok"))
                        .count()
                == 2);
    }

    private Stream<Map<String, String>> replicas() {
        return read(sentinelPort, client -> client.sentinelReplicas("jobs")).stream();
    }

    private static void ask(int port, Consumer<Jedis> command) {
        read(port, client -> {
            command.accept(client);
            return null;
        });
    }

    private static <T> T read(int port, Function<Jedis, T> command) {
        try (Jedis client = new Jedis(HOST, port, 30_000)) {
            return command.apply(client);
        }
    }
}
