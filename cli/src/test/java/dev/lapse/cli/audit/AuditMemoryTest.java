package dev.lapse.cli.audit;

import static dev.lapse.cli.testing.Servers.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A figure is right within its margin, or unknown. */
class AuditMemoryTest {
    private static final String LARGE_STRING = "redis.call('SET', key, string.rep('x', 2048))";

    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void largeGhostsAmongSmallKeysAreNotSizedByTheirNeighbours() throws Exception {
        Server primary = servers.stock(folder);
        primary.write("session:", 15_000, 3_600_000);
        Server replica = servers.stock(folder).follow(primary);
        long heldBytes = leaveGhosts(primary, LARGE_STRING);
        primary.awaitReplicas(1);

        Run scanned = Run.of(new AuditCommand(), "--rate", "1000000", replica.uri());
        assertThat(scanned.prose())
                .containsPattern("Ghosts 500 exact Memory of ghosts unknown .*use --snapshot")
                .doesNotContainPattern("Memory of ghosts \\d");

        Figure bytes = Audit.of("--snapshot", primary.uri()).figure(0, "ghost_bytes");
        assertThat(bytes.value()).isCloseTo(heldBytes, within(bytes.margin()));
        assertThat(bytes.margin()).isLessThan(heldBytes / 4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                LARGE_STRING,
                "redis.call('SET', key, 1)",
                "redis.call('HSET', key, 'owner', 1)",
                "for n = 1, 200 do redis.call('RPUSH', key, 'element') end",
                "for n = 1, 200 do redis.call('SADD', key, 'm' .. n) end",
                "for n = 1, 200 do redis.call('ZADD', key, n, 'm' .. n) end",
                "redis.call('ZADD', key, 1, string.rep('m', 100))",
                "for n = 1, 20 do redis.call('XADD', key, '*', 'field', n) end"
            })
    void aFileGivesWhatRedisNeedsToLoadItsKeys(String write) throws Exception {
        Server redis = servers.stock(folder);
        redis.client().eval(forEachKey(write + " redis.call('EXPIRE', key, 3600)"));
        redis.client().sendCommand(() -> "DEBUG".getBytes(UTF_8), "RELOAD");
        long heldBytes = dataBytes(redis);

        Audit audit = Audit.of(Path.of(redis.setting("dir"), "dump.rdb").toString());

        String live = "/nodes/0/breakdown/prefixes/job:/live/";
        assertThat(((Number) audit.at(live + "estimated_bytes")).longValue())
                .isCloseTo(heldBytes, within(((Number) audit.at(live + "bytes_margin")).longValue()));
    }

    @Test
    void aSampledPrefixHasAMargin() throws Exception {
        Server redis = servers.stock(folder);
        redis.write("session:", 20_000, 3_600_000);
        redis.write("job:", 4000, 3_600_000);

        Audit audit = Audit.of("--scan-primary", "--sample", "5000", redis.uri());

        String live = "/nodes/0/breakdown/prefixes/job:/live/";
        int margin = (int) audit.at(live + "keys_margin");
        assertThat(margin).isBetween(200, 600);
        assertThat((int) audit.at(live + "keys")).isCloseTo(4000, within(2 * margin));
    }

    @Test
    void theSweepersEstimateIsNotSpreadOverDatabases() throws Exception {
        Server redis = servers.stock(folder);
        redis.write("session:", 5000, 3_600_000);
        redis.client().select(1);
        redis.write("job:", 50, 600_000);

        assertThat(Audit.of(redis.uri()).at("/nodes/0/ghosts")).hasToString("null");
    }

    /** Returns the memory that they hold. */
    private static long leaveGhosts(Server redis, String write) {
        redis.leaveGhosts("job:", 0, 0);
        // Redis 7.0 deletes a key at once if its time is up before PEXPIRE is through.
        redis.client().eval(forEachKey(write + " redis.call('PEXPIRE', key, 200)"));
        // A snapshot's time is cut to whole seconds.
        long due = System.currentTimeMillis() + 1300;
        until(() -> System.currentTimeMillis() > due);
        return dataBytes(redis);
    }

    private static String forEachKey(String write) {
        return "for i = 1, 500 do local key = 'job:' .. i " + write + " end";
    }

    /** Redis 7.0 answers for dead keys too. */
    private static long dataBytes(Server redis) {
        return (Long)
                redis.client()
                        .eval(
                                "local sum = 0 for i = 1, 500 do"
                                        + " sum = sum + (redis.call('MEMORY', 'USAGE', 'job:' .. i, 'SAMPLES', 0) or 0) end return sum");
    }
}
