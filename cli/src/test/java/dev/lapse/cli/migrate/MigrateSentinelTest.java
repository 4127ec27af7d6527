package dev.lapse.cli.migrate;

import static dev.lapse.cli.testing.Servers.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisSentinelClient;

class MigrateSentinelTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void thereAndBackWithPasswordsWhileSentinelClientsWrite() throws Exception {
        String[] passwords = {"--requirepass", "secret", "--masterauth", "secret"};
        Server redis = servers.stock(folder, passwords);
        Server sibling = servers.stock(folder, passwords);
        List.of(redis, sibling).forEach(node -> node.client().auth("secret"));
        sibling.client().configSet("replica-priority", "2");
        sibling.follow(redis);
        // As the manual has it for a replica that only counts.
        Server lapse =
                servers.lapse(Lapse.builder().set("replica-priority", "0").set("replica-announced", "no"));
        String login = "sentinel auth-pass jobs secret";
        List<Server> sentinels =
                List.of(sentinel(redis, 2, login), sentinel(redis, 2, login), sentinel(redis, 2, login));
        until(() -> sentinels.stream()
                .allMatch(
                        sentinel -> sentinel.client().sentinelSentinels("jobs").size() == 2));
        RedisSentinelClient client = servers.closing(RedisSentinelClient.builder()
                .masterName("jobs")
                .sentinels(sentinels.stream()
                        .map(sentinel -> new HostAndPort("127.0.0.1", sentinel.port()))
                        .collect(Collectors.toSet()))
                .clientConfig(
                        DefaultJedisClientConfig.builder().password("secret").build())
                .build());
        Writers writers = servers.closing(new Writers(List.of(number -> client.sadd(Writers.KEY, number))));

        for (List<Server> move : List.of(List.of(redis, lapse), List.of(lapse, redis))) {
            Server from = move.get(0);
            Server to = move.get(1);
            // The first time, Lapse has no password yet.
            Run run = Migrate.run(from.uri(":secret"), to.uri(":secret"));

            assertThat(run.exitCode()).as(run.out()).isZero();
            Server primary = reconnected(to, "secret");
            writers.expectAllOn(primary);
            assertThat(primary.setting("replica-priority")).isEqualTo("100");
            assertThat(primary.setting("replica-announced")).isEqualTo("yes");
            assertThat(reconnected(sibling, "secret").info().number("master_port"))
                    .isEqualTo(to.port());
            sentinels.forEach(sentinel -> assertThat(announcedPort(sentinel)).isEqualTo(to.port()));
        }
    }

    @Test
    void whatWouldMisleadASentinelIsRefusedFirst() throws Exception {
        Server redis = servers.stock(folder);
        Server rival = servers.stock(folder, "--replica-priority", "1").follow(redis);
        Server hidden = servers.lapse(
                        Lapse.builder().set("replica-priority", "1").set("replica-announced", "no"))
                .follow(redis);
        Server lapse = servers.lapse(Lapse.builder());
        Server sentinel = sentinel(redis, 2, "");
        until(() -> priorities(sentinel).contains("1") && isSettledOn(sentinel, redis));
        sentinel.client().aclSetUser("default", ">guard", "-sentinel|failover");

        assertThat(Migrate.run(redis.uri(), lapse.uri()).prose()).contains("NOAUTH", "with --sentinel");
        Run run = Migrate.run("--sentinel", sentinel.uri(":guard"), redis.uri(), lapse.uri());

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.prose())
                .contains(rival.name() + " has replica-priority 1", hidden.name() + " has replica-priority 1")
                .contains("NOQUORUM", "would refuse its part");
        assertThat(Migrate.run("--replace", lapse.uri(), redis.uri()).prose())
                .contains("A Sentinel watches " + redis.name());
        assertThat(lapse.info().isReplica()).isFalse();
    }

    @Test
    void withoutAnAnnouncementTheRolesAreSwappedBack() throws Exception {
        Server redis = servers.stock(folder);
        Server lapse = servers.lapse(Lapse.builder());
        Server sentinel = sentinel(redis, 1, "");
        until(() -> isSettledOn(sentinel, redis));
        Writers writers = servers.closing(Writers.to(List.of(redis)));

        Run interrupted = Migrate.with(redis.uri(), lapse.uri())
                .interruptedAt("Waiting for the Sentinels")
                .run();
        assertThat(interrupted.exitCode()).as(interrupted.out()).isOne();
        assertThat(lapse.info().isLinkUp()).isTrue();
        assertThat(lapse.setting("replica-priority")).isEqualTo("0");
        writers.alsoTo(lapse);

        Run refused = Migrate.with(redis.uri(), lapse.uri())
                .at("Swapping", () -> sentinel.client().aclSetUser("default", "-sentinel|failover"))
                .run();

        assertThat(refused.exitCode()).as(refused.out()).isOne();
        assertThat(refused.prose()).contains("NOPERM", "Swapping back", redis.name() + " is still the primary");
        writers.expectAllOn(redis);
        assertThat(announcedPort(sentinel)).isEqualTo(redis.port());
        assertThat(lapse.setting("replica-priority")).isEqualTo("0");
    }

    @Test
    void sentinelFinishesByItselfIfTheCommandIsKilledAfterTheSwap() throws Exception {
        Server redis = servers.stock(folder);
        Server lapse = servers.lapse(Lapse.builder().set("replica-priority", "0"));
        Server sentinel = sentinel(redis, 1, "");
        until(() -> isSettledOn(sentinel, redis));
        Writers writers = servers.closing(Writers.to(List.of(redis)));

        Migrate.with(redis.uri(), lapse.uri())
                .at("Writes were held", () -> {
                    throw new IllegalStateException("killed, as this test intends");
                })
                .run();
        assertThat(announcedPort(sentinel)).isEqualTo(redis.port());
        sentinel.client().sentinelSet("jobs", Map.of("down-after-milliseconds", "2000"));

        until(() -> announcedPort(sentinel) == lapse.port());
        writers.alsoTo(lapse);
        writers.expectAllOn(reconnected(lapse, null));
    }

    private Server sentinel(Server primary, int quorum, String directive) throws Exception {
        Path file =
                Files.writeString(Files.createTempDirectory(folder, "sentinel").resolve("sentinel.conf"), """
                sentinel monitor jobs 127.0.0.1 %d %d
                sentinel down-after-milliseconds jobs 60000
                %s
                """.formatted(
                                primary.port(), quorum, directive));
        Server sentinel = servers.stockFrom(file, "--sentinel");
        // Its usual periods would make this take minutes, and on a busy machine it would distrust its own clock.
        String[] hurry = "DEBUG info-period 700 publish-period 500 tilt-trigger 60000".split(" ", -1);
        sentinel.client().sendCommand(() -> "SENTINEL".getBytes(UTF_8), hurry);
        return sentinel;
    }

    /** Sentinel closes the connections of a node whose role it changes. */
    private Server reconnected(Server node, String password) {
        Jedis client = servers.closing(new Jedis("127.0.0.1", node.port(), 30_000));
        if (password != null) {
            client.auth(password);
        }
        return new Server(node.port(), client);
    }

    private static boolean isSettledOn(Server sentinel, Server primary) {
        Map<String, String> seen = sentinel.client().sentinelMaster("jobs");
        return seen.get("port").equals(String.valueOf(primary.port()))
                && seen.get("flags").equals("master")
                && !seen.get("runid").isEmpty();
    }

    private static Set<String> priorities(Server sentinel) {
        return sentinel.client().sentinelReplicas("jobs").stream()
                .map(replica -> replica.get("slave-priority"))
                .collect(Collectors.toSet());
    }

    private static int announcedPort(Server sentinel) {
        return Integer.parseInt(
                sentinel.client().sentinelGetMasterAddrByName("jobs").get(1));
    }
}
