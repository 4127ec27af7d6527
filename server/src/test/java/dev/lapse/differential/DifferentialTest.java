package dev.lapse.differential;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.testing.StockRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Lapse and stock Redis get the same random commands, each with a replica of the other kind behind it.
 * {@code -Dlapse.seeds=N} runs more seeds, and {@code -Dlapse.redisServer=PATH} another Redis, or a Valkey.
 */
class DifferentialTest {
    private static final int STEPS_PER_SEED = 5_000;

    @AutoClose
    private Lapse lapse;

    @AutoClose
    private StockRedis redis;

    @AutoClose
    private Lapse followerOfRedis;

    @AutoClose
    private StockRedis followerOfLapse;

    private Dialect dialect;

    @BeforeEach
    void start(@TempDir Path lapseSide, @TempDir Path redisSide) throws IOException {
        lapse = Lapse.builder().set("repl-diskless-sync-delay", "0").start();
        redis = new StockRedis(redisSide);
        try (Caller caller = new Caller(redis.port())) {
            dialect = Dialect.of(caller);
        }
        followerOfLapse = new StockRedis(lapseSide, "--replicaof", "127.0.0.1", String.valueOf(lapse.port()));
        followerOfRedis = Lapse.builder()
                .set("replicaof", "127.0.0.1", String.valueOf(redis.port()))
                .start();
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("lapse.seeds", 8))
                .map(step -> Long.getLong("lapse.firstSeed", 1) + step);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void repliesAndReplicasAgree(long seed) throws IOException {
        try (Caller ours = new Caller(lapse.port());
                Caller theirs = new Caller(redis.port())) {
            for (Caller caller : List.of(ours, theirs)) {
                caller.call("HELLO", seed % 2 == 0 ? "2" : "3");
                awaitReplica(caller);
            }
            new Comparison(ours, theirs, seed).run(STEPS_PER_SEED);
            awaitReplica(ours);
            awaitReplica(theirs);
        }
        Map<String, Answer> inLapse = contentsOf(lapse.port());
        Map<String, Answer> inRedis = contentsOf(redis.port());
        assertThat(inLapse).as("the primaries").isNotEmpty().containsExactlyInAnyOrderEntriesOf(inRedis);
        assertThat(contentsOf(followerOfLapse.port()))
                .as("Redis following Lapse")
                .containsExactlyInAnyOrderEntriesOf(inLapse);
        assertThat(contentsOf(followerOfRedis.port()))
                .as("Lapse following Redis")
                .containsExactlyInAnyOrderEntriesOf(inRedis);
    }

    @Test
    void aReplicaFollowsWhatOnlyRedis70Allows() throws IOException {
        try (Caller theirs = new Caller(redis.port())) {
            awaitReplica(theirs);
            theirs.call("XADD", "stream", "5-0", "a", "b");
            theirs.call("XDEL", "stream", "5-0");
            theirs.call("XSETID", "stream", "3-0");
            awaitReplica(theirs);
        }
        assertThat(contentsOf(followerOfRedis.port())).isEqualTo(contentsOf(redis.port()));
    }

    private void awaitReplica(Caller primary) {
        await("the replica to catch up")
                .failFast(() -> {
                    try (Caller follower = new Caller(followerOfRedis.port())) {
                        assertThat(follower.call("INFO", "replication").text()).doesNotContain("replica_stop_cause");
                    }
                })
                .until(() -> primary.call("WAIT", "1", "100").text().equals("1"));
    }

    /** By database, key and the command that shows it. */
    private Map<String, Answer> contentsOf(int port) throws IOException {
        Map<String, Answer> contents = new TreeMap<>();
        try (Caller caller = new Caller(port)) {
            for (String database : List.of("0", "1")) {
                caller.call("SELECT", database);
                List<Answer> keys = caller.call("KEYS", "*").items();
                keys.forEach(key -> caller.send(List.of("TYPE", key.text())));
                List<List<String>> reads = new ArrayList<>();
                for (Answer key : keys) {
                    reads.addAll(readsOf(key.text(), caller.receive().text()));
                }
                reads.forEach(caller::send);
                for (List<String> read : reads) {
                    contents.put(
                            database + read,
                            Unspecified.remove(read, dialect.comparable(read, caller.receive()))
                                    .withDoublesRespelled());
                }
            }
        }
        return contents;
    }

    private static List<List<String>> readsOf(String key, String type) {
        List<String> deadline = List.of("PEXPIRETIME", key);
        return switch (type) {
            case "string" -> List.of(deadline, List.of("GET", key));
            case "hash" -> List.of(deadline, List.of("HGETALL", key));
            case "list" -> List.of(deadline, List.of("LRANGE", key, "0", "-1"));
            case "set" -> List.of(deadline, List.of("SMEMBERS", key));
            case "zset" -> List.of(deadline, List.of("ZRANGE", key, "0", "-1", "WITHSCORES"));
            default ->
                List.of(
                        deadline,
                        List.of("XRANGE", key, "-", "+"),
                        List.of("XINFO", "STREAM", key),
                        List.of("XPENDING", key, "g"),
                        List.of("XPENDING", key, "h"));
        };
    }
}
