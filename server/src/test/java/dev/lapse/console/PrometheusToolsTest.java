package dev.lapse.console;

import static dev.lapse.testing.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.Programs;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.params.SetParams;

/** The metrics and the alert rules against Prometheus's own tools, and {@code INFO} against the Redis exporter. */
class PrometheusToolsTest extends NodeTest {
    private static final Path EXAMPLES = Path.of("../examples/prometheus");

    @Test
    void theAlertRulesPassTheirUnitTests() throws Exception {
        assertThat(promtool("", "check", "config", "prometheus.yml")).contains("SUCCESS");
        assertThat(promtool("", "test", "rules", "lapse.rules.test.yml")).contains("SUCCESS");
    }

    @Test
    void theMetricsPassTheLinter() throws Exception {
        for (String page : pagesOfEveryRole()) {
            assertThat(promtool(page, "check", "metrics")).isEmpty();
        }
    }

    @Test
    void theRulesAndTheManualNameTheMetricsThatThereAre() throws IOException {
        String pages = String.join("", pagesOfEveryRole());
        assertThat(find("lapse_\\w+", pages))
                .containsAll(find("lapse_\\w+", Files.readString(EXAMPLES.resolve("lapse.rules.yml"))));
        assertThat(find("(?<=\n\\| `)lapse_\\w+", Files.readString(Path.of("../docs/monitoring.md"))))
                .hasSameElementsAs(find("(?<=# TYPE )\\w+", pages));
    }

    @Test
    void theRedisExporterWorksUnchanged() throws Exception {
        try (Served served = new Served()) {
            served.client.set("plain", "v");
            served.client.set("job:1", "w", SetParams.setParams().ex(600));
            served.client.set("job:2", "w", SetParams.setParams().px(1));
            served.client.configSet("maxmemory", "100mb");
            served.clock.skip(Duration.ofSeconds(1));
            served.client.get("job:2");
            assertThat(export(served.server.port()))
                    .containsEntry("redis_up", 1.0)
                    .containsEntry("redis_exporter_last_scrape_error{err=\"\"}", 0.0)
                    .containsEntry("redis_db_keys{db=\"db0\"}", 2.0)
                    .containsEntry("redis_db_keys_expiring{db=\"db0\"}", 1.0)
                    .containsEntry("redis_expired_keys_total", 1.0)
                    .containsEntry("redis_commands_total{cmd=\"set\"}", 3.0)
                    .containsEntry("redis_config_maxmemory", 104_857_600.0)
                    .containsEntry("redis_connected_slaves", 0.0)
                    .containsEntry("redis_slowlog_length", (double) served.client.slowlogLen())
                    .containsKeys("redis_memory_used_bytes", "redis_cpu_user_main_thread_seconds_total");
        }
    }

    @Test
    void theShareOfStaleKeysIsExact() {
        client.run(
                "DEBUG SET-ACTIVE-EXPIRE 0", "SET a v PX 5", "SET b v EX 9", "SET c v EX 9", "SET d v EX 9", "SET e v");
        world.advance(10);
        assertThat(client.info()).containsEntry("expired_stale_perc", "25.00");
    }

    private List<String> pagesOfEveryRole() {
        client.callWords("CONFIG", "SET", "counted-prefixes", "job: \"\\xff\\\"\\n\\\\\"");
        client.run("CONFIG SET expiry-feed-prefixes job: expiry-feed-max-bytes 1");
        client.run("XGROUP CREATE __expired__ slow 0 MKSTREAM", "SET job:1 a PX 1", "SET job:2 b PX 1");
        TestNode replica = world.start("--replicaof", "127.0.0.1", String.valueOf(node.port()));
        TestQuorum quorum = world.startQuorum(3, "--cluster-enabled", "yes");
        world.advance(7000);
        return List.of(
                new Desk(node).get("/metrics").body(),
                new Desk(replica).get("/metrics").body(),
                new Desk(quorum.primary()).get("/metrics").body());
    }

    private static Map<String, Double> export(int redisPort) throws IOException {
        String address = "127.0.0.1:" + Programs.freePort();
        ProcessBuilder command = new ProcessBuilder(
                Programs.require("prometheus-redis-exporter").toString(),
                "-redis.addr=redis://127.0.0.1:" + redisPort,
                "-web.listen-address=" + address);
        command.environment().clear();
        Process exporter =
                command.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        try {
            return await().ignoreExceptions().until(() -> scrape(address), Objects::nonNull);
        } finally {
            exporter.destroyForcibly().onExit().join();
        }
    }

    private static Map<String, Double> scrape(String address) throws IOException {
        try (InputStream page = URI.create("http://" + address + "/metrics")
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return Desk.samples(new String(page.readAllBytes(), UTF_8));
        }
    }

    private static String promtool(String input, String... arguments) throws Exception {
        return Programs.run(EXAMPLES, input, "promtool", arguments);
    }

    private static List<String> find(String pattern, String text) {
        List<String> found = Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
        assertThat(found).isNotEmpty();
        return found;
    }
}
