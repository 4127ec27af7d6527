package dev.lapse.jobguard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.Lapse;
import dev.lapse.ratis.LapseQuorum;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.providers.SentineledConnectionProvider;

/** A quorum of three inside this JVM, and a client that follows its primary. */
final class Servers implements AutoCloseable {
    final LapseQuorum quorum;
    final UnifiedJedis client;

    /** The first member serves the dashboard. */
    Servers(int dashboardPort) {
        Iterator<Integer> httpPorts = Stream.iterate(dashboardPort, first -> 0).iterator();
        quorum = LapseQuorum.start(
                3,
                settings -> settings.set("counted-prefixes", Locks.PREFIX)
                        .set("expiry-feed-prefixes", Locks.PREFIX)
                        .set("http-port", httpPorts.next().toString()));
        client = connect(quorum.name(), quorum.sentinels());
    }

    /** Every member answers as a Sentinel, so this is all that a client needs to know. */
    private static UnifiedJedis connect(String name, Set<String> members) {
        Set<HostAndPort> sentinels = members.stream().map(HostAndPort::from).collect(Collectors.toSet());
        JedisClientConfig defaults = DefaultJedisClientConfig.builder().build();
        SentineledConnectionProvider connections =
                new SentineledConnectionProvider(name, defaults, sentinels, defaults);
        return RedisSentinelClient.builder()
                .masterName(name)
                .sentinels(sentinels)
                .connectionProvider(connections)
                .commandExecutor(new Retries(connections))
                .build();
    }

    /** So that the dashboard outlives the primary. */
    void moveThePrimaryOffTheDashboard() {
        Lapse primary = quorum.primary();
        if (primary.equals(quorum.members().get(0))) {
            try (Jedis admin = new Jedis(primary.uri(), 30_000)) {
                admin.sendCommand(() -> "QUORUM".getBytes(UTF_8), "HANDOVER");
            }
        }
    }

    @Override
    public void close() {
        client.close();
        quorum.close();
    }
}
