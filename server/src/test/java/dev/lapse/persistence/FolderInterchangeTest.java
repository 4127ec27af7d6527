package dev.lapse.persistence;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import dev.lapse.testing.Programs;
import dev.lapse.testing.StockRedis;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.params.XReadGroupParams;

/** Real folders, passed between Lapse, stock Redis and earlier versions of Lapse. */
class FolderInterchangeTest {
    private static final long DEADLINE = 4_102_444_800_000L;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void folderGoesFromRedisToLapseAndBack(String redisBaseIsASnapshot) {
        // Under everysec, Redis may reply before it writes.
        String[] logOn = {
            "--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", redisBaseIsASnapshot
        };
        try (StockRedis redis = new StockRedis(folder, logOn);
                Jedis client = redis.connect()) {
            fill(client, "redis-base");
            rewrite(client);
            fill(client, "redis-increment");
        }
        try (Lapse lapse = start();
                Jedis client = connect(lapse)) {
            fill(client, "lapse-base");
            rewrite(client);
            fill(client, "lapse-increment");
        }
        try (StockRedis redis = new StockRedis(folder, logOn);
                Jedis client = redis.connect()) {
            fill(client, "redis-again");
        }
        try (Lapse lapse = start();
                Jedis client = connect(lapse)) {
            List.of("redis-base", "redis-increment", "lapse-base", "lapse-increment", "redis-again")
                    .forEach(name -> assertHolds(client, name));
            client.save();
        }
        try (StockRedis redis = new StockRedis(folder);
                Jedis client = redis.connect()) {
            assertHolds(client, "lapse-increment");
        }
    }

    @Test
    void dumpThatRedisSavedWhileItsLogWasOffWins() {
        try (StockRedis redis = new StockRedis(folder, "--appendonly", "yes", "--appendfsync", "always");
                Jedis client = redis.connect()) {
            client.set("k", "old");
        }
        try (StockRedis redis = new StockRedis(folder);
                Jedis client = redis.connect()) {
            client.set("k", "new");
            client.save();
        }

        try (Lapse lapse = start();
                Jedis client = connect(lapse)) {
            assertThat(client.get("k")).isEqualTo("new");
        }
    }

    @Test
    void twoServersInOneProcessCannotShareFiles() {
        try (Lapse first = start();
                Jedis client = connect(first)) {
            assertThatThrownBy(this::start).hasMessageStartingWith("Another server is using");
            client.set("k", "v");
        }

        try (Lapse next = start();
                Jedis client = connect(next)) {
            assertThat(client.get("k")).isEqualTo("v");
        }
    }

    @Test
    void serversWithNamesOfTheirOwnShareAFolderAndRestartInAnyOrder() {
        try (Lapse first = start();
                Jedis client = connect(first)) {
            client.set("k", "first");
            client.save();
        }
        assertThatThrownBy(this::startUnderOtherNames).hasMessageContaining("start that one first");
        try (Lapse first = start();
                Lapse second = startUnderOtherNames();
                Jedis client = connect(second)) {
            assertThat(first.isRunning()).isTrue();
            assertThat(client.setGet("k", "second")).isNull();
        }
        try (Lapse second = startUnderOtherNames();
                Lapse first = start();
                Jedis ofSecond = connect(second);
                Jedis ofFirst = connect(first)) {
            assertThat(List.of(ofFirst.get("k"), ofSecond.get("k"))).containsExactly("first", "second");
        }
    }

    @Test
    void logThatRedisWroteUnderAnotherNameStopsAnEmptyStart() {
        String[] named = {"--appendonly", "yes", "--appendfsync", "always", "--appenddirname", "logs"};
        try (StockRedis redis = new StockRedis(folder, named);
                Jedis client = redis.connect()) {
            client.set("k", "v");
        }
        assertThatThrownBy(this::start).hasMessageContaining("set appenddirname to logs and appendfilename to");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void namedPipeInTheFolderDoesNotHoldUpTheStart() throws Exception {
        Programs.run(folder, "", "mkfifo", "pipe", "pipe.rdb");
        try (Lapse lapse = start();
                Jedis client = connect(lapse)) {
            assertThat(client.dbSize()).isZero();
        }
    }

    /** These files are never to be changed: a version that writes something new adds a folder of its own. */
    @Test
    void opensTheFolderThatTheFirstVersionWrote() throws IOException, URISyntaxException {
        Path fixture = Path.of(getClass().getResource("/folders/first").toURI());
        try (Stream<Path> files = Files.walk(fixture)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, folder.resolve(fixture.relativize(file).toString()));
            }
        }

        try (Lapse lapse = start();
                Jedis client = connect(lapse)) {
            assertHolds(client, "base");
            assertHolds(client, "increment");
            assertThat(client.hpexpireTime("perishable", "base", "increment", "lasting"))
                    .containsExactly(DEADLINE, DEADLINE, -1L);
            assertThat(client.fcall("answer", List.of(), List.of())).isEqualTo(42L);
            assertThat(client.exists("ghost", "deleted")).isZero();
            client.select(3);
            assertThat(client.get("elsewhere")).isEqualTo("v");
        }
    }

    private Lapse start() {
        return withLog().start();
    }

    private Lapse startUnderOtherNames() {
        return withLog()
                .set("dbfilename", "other.rdb")
                .set("appenddirname", "other")
                .start();
    }

    private Lapse.Builder withLog() {
        return Lapse.builder().set("dir", folder.toString()).set("appendonly", "yes");
    }

    private static Jedis connect(Lapse lapse) {
        return new Jedis("127.0.0.1", lapse.port(), 30_000);
    }

    private static void rewrite(Jedis client) {
        client.bgrewriteaof();
        await().until(() -> client.info("persistence").contains("aof_rewrite_in_progress:0"));
    }

    private static void fill(Jedis client, String name) {
        client.set(name + ":string", "ab".repeat(200), new SetParams().pxAt(DEADLINE));
        client.rpush(name + ":list", "a", "1");
        client.sadd(name + ":set", "a", "1");
        client.zadd(name + ":zset", 1.5, "a");
        client.hset(name + ":hash", "f", "v");
        client.xadd(name + ":stream", new StreamEntryID(1, 1), Map.of("f", "v"));
        client.xgroupCreate(name + ":stream", "g", new StreamEntryID(), false);
        client.xreadGroup(
                "g", "c", new XReadGroupParams(), Map.of(name + ":stream", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY));
    }

    private static void assertHolds(Jedis client, String name) {
        assertThat(client.get(name + ":string")).isEqualTo("ab".repeat(200));
        assertThat(client.pexpireTime(name + ":string")).isEqualTo(DEADLINE);
        assertThat(client.lrange(name + ":list", 0, -1)).containsExactly("a", "1");
        assertThat(client.smembers(name + ":set")).containsExactlyInAnyOrder("a", "1");
        assertThat(client.zscore(name + ":zset", "a")).isEqualTo(1.5);
        assertThat(client.hgetAll(name + ":hash")).isEqualTo(Map.of("f", "v"));
        assertThat(client.xrange(name + ":stream", "-", "+").get(0).getFields()).isEqualTo(Map.of("f", "v"));
        assertThat(client.xpending(name + ":stream", "g").getConsumerMessageCount())
                .isEqualTo(Map.of("c", 1L));
    }
}
