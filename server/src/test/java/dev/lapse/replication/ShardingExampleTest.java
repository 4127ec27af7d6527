package dev.lapse.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import dev.lapse.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.SetParams;

/** Runs the configuration in {@code examples/sharding}, on free ports. */
class ShardingExampleTest {
    private static final String[] KEYS = IntStream.range(0, 200)
            .mapToObj(job -> "job:{" + job * 7919 + "}:lock")
            .toArray(String[]::new);

    private final Lapse first = Lapse.start();
    private final Lapse second = Lapse.start();
    private final int port = Programs.freePort();
    private Daemon proxy;

    @BeforeEach
    void startProxy(@TempDir Path folder) throws IOException {
        Path example = Path.of("examples/sharding/nutcracker.yml");
        String config = Files.readString(
                        Files.exists(example) ? example : Path.of("..").resolve(example))
                .replace(":22121", ":" + port)
                .replace(":7001:", ":" + first.port() + ":")
                .replace(":7002:", ":" + second.port() + ":");
        Files.writeString(folder.resolve("nutcracker.yml"), config);
        String arguments = "-c nutcracker.yml -o proxy.log -p proxy.pid -a 127.0.0.1 -s " + Programs.freePort();
        proxy = new Daemon(folder, port, "nutcracker", arguments.split(" "));
    }

    @AfterEach
    void stopAll() {
        if (proxy != null) {
            proxy.close();
        }
        first.close();
        second.close();
    }

    /** Only this constructor sends no handshake, which the proxy would not take. */
    private static Jedis connect(int port) {
        Jedis client = new Jedis("127.0.0.1", port);
        client.getConnection().setSoTimeout(30_000);
        return client;
    }

    private static String lock(Jedis client, String key) {
        return client.set(key, "owner", SetParams.setParams().nx().ex(1000));
    }

    @Test
    void spreadsLocksOverTheShardsAndKeepsATagTogether() {
        try (Jedis client = connect(port);
                Jedis one = connect(first.port());
                Jedis other = connect(second.port())) {
            assertThat(KEYS).allMatch(key -> "OK".equals(lock(client, key)) && lock(client, key) == null);
            assertThat(client.mget(KEYS)).containsOnly("owner");
            assertThat(one.dbSize()).isBetween(50L, 150L).isEqualTo(KEYS.length - other.dbSize());

            for (String key : KEYS) {
                String state = key.replace("lock", "state");
                client.eval("redis.call('set', KEYS[2], redis.call('get', KEYS[1]))", 2, key, state);
                assertThat(client.get(state)).isEqualTo("owner");
            }
        }
    }

    @Test
    void theLocksOfAShardThatIsDownAreNotHandedOutAgain() {
        try (Jedis client = connect(port);
                Jedis shard = connect(second.port())) {
            Stream.of(KEYS).forEach(key -> lock(client, key));
            String held = shard.randomKey();
            second.close();

            for (int attempt = 0; attempt < 10; attempt++) {
                assertThatThrownBy(() -> lock(client, held)).isInstanceOf(JedisException.class);
            }
        }
    }

    @Test
    void theProxyDropsAClientThatSendsWhatItCannotRoute() {
        for (String line : List.of(
                "HELLO 3",
                "MULTI",
                "INFO",
                "DBSIZE",
                "KEYCOUNT job:",
                "SCAN 0",
                "BLPOP q 1",
                "XADD s * f v",
                "SUBSCRIBE c",
                "WAIT 1 1")) {
            String[] words = line.split(" ", -1);
            try (Jedis client = connect(port)) {
                assertThatThrownBy(
                                () -> client.sendCommand(
                                        () -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length)),
                                line)
                        .hasMessageContaining("end of stream");
            }
        }
    }
}
