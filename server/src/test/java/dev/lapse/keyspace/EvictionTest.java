package dev.lapse.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.config.EvictionPolicy;
import dev.lapse.testing.NodeTest;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionTest extends NodeTest {
    private static final String VALUE = "v".repeat(1000);
    private static final int KEYS = 300;

    @Test
    void withoutEvictionOnlyWritesThatAddAreRefused() {
        fill("key:", "");
        lowerLimitByKeys("noeviction", 10);

        client.expectError("SET new v", "OOM command not allowed")
                .expect("GET key:1", VALUE)
                .expect("DEL key:1", 1);
        assertThat(count("key:")).isEqualTo(KEYS - 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "volatile-lru", "allkeys-lfu", "volatile-lfu"})
    void keysThatAreUsedStay(String policy) {
        client.run("CONFIG SET maxmemory-policy " + policy);
        fill("hot:", "EX 1000");
        fill("cold:", "EX 1000");
        node.clock().advanceNanos(5_000_000_000L);
        IntStream.range(0, KEYS).forEach(i -> client.run("GET hot:" + i));

        lowerLimitByKeys(policy, KEYS / 2);

        assertThat(count("hot:")).isGreaterThan(KEYS - 5);
        assertThat(count("cold:")).isBetween(KEYS / 3, 2 * KEYS / 3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lrm", "volatile-lrm"})
    void keysThatAreWrittenOutlastKeysThatAreRead(String policy) {
        client.run("CONFIG SET maxmemory-policy " + policy);
        fill("written:", "EX 1000");
        fill("read:", "EX 1000");
        node.clock().advanceNanos(5_000_000_000L);
        fill("written:", "EX 1000");
        node.clock().advanceNanos(5_000_000_000L);
        IntStream.range(0, KEYS).forEach(i -> client.run("GET read:" + i));

        lowerLimitByKeys(policy, KEYS / 2);

        assertThat(count("written:")).isGreaterThan(KEYS - 5);
        assertThat(count("read:")).isBetween(KEYS / 3, 2 * KEYS / 3);
    }

    @Test
    void theNearestDeadlinesGoFirst() {
        fill("late:", "EX 2000");
        client.run("SELECT 1");
        fill("soon:", "EX 1000");

        lowerLimitByKeys("volatile-ttl", KEYS / 2);

        assertThat(count("soon:")).isBetween(KEYS / 3, 2 * KEYS / 3);
        client.run("SELECT 0");
        assertThat(count("late:")).isEqualTo(KEYS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-random", "volatile-random"})
    void chanceIsEvenAcrossDatabases(String policy) {
        fill("a:", "EX 1000");
        client.run("SELECT 1");
        fill("b:", "EX 2000");

        lowerLimitByKeys(policy, KEYS);

        assertThat(count("b:")).isBetween(KEYS / 3, 2 * KEYS / 3);
    }

    @ParameterizedTest
    @EnumSource
    void ghostsGoBeforeAnyLiveKey(EvictionPolicy policy) {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0");
        fill("live:", "EX 1000");
        fill("ghost:", "PX 10");
        client.run("HSET hash live v dead " + "v".repeat(100_000), "HPEXPIRE hash 10 FIELDS 1 dead");
        node.clock().advanceNanos(20_000_000);

        lowerLimitByKeys(policy.toString(), KEYS + 60);

        assertThat(count("live:")).isEqualTo(KEYS);
        assertThat(client.run("SET new v").info())
                .containsEntry("evicted_keys", "0")
                .containsEntry("expired_subkeys", "1");
    }

    @ParameterizedTest
    @EnumSource(names = "NOEVICTION", mode = EnumSource.Mode.EXCLUDE)
    void allThatMayGoGoesAndNothingElse(EvictionPolicy policy) {
        client.run("XADD __expired__ * key k", "EXPIRE __expired__ 10", "SET lasting v", "SET timed v EX 5000");
        for (int i = 0; i < 1000; i++) {
            client.run("HSET hash:" + i + " f v", "HEXPIRE hash:" + i + " 100 FIELDS 1 f");
        }

        client.run("CONFIG SET maxmemory 1 maxmemory-policy " + policy).expectError("SET new v", "OOM");

        client.expect("EXISTS timed", 0).expect("EXISTS __expired__", 1);
        client.expect("DBSIZE", policy.toString().startsWith("volatile") ? 1002 : 1);
    }

    @Test
    void anEvictionIsLoggedAndAnnounced() {
        client.run("SET a v");
        assertThat(effectsOf("CONFIG SET maxmemory 1 maxmemory-policy allkeys-lru"))
                .containsExactly("DEL a");

        client.run("CONFIG SET maxmemory 0", "SET b v");
        assertThat(eventsOf("CONFIG SET maxmemory 1")).containsExactly("evicted b");
    }

    @Test
    void aPausedWriteWaitsForEvictionToo() {
        fill("key:", "");
        client.run("CLIENT PAUSE 100000 WRITE");
        lowerLimitByKeys("allkeys-lru", 10);
        var writer = node.connect().send("SET new v");
        assertThat(writer.replies()).isEmpty();
        assertThat(count("key:")).isEqualTo(KEYS);

        client.run("CLIENT UNPAUSE");

        assertThat(writer.replies()).containsExactly("OK");
        assertThat(count("key:")).isLessThan(KEYS);
    }

    private void fill(String prefix, String options) {
        IntStream.range(0, KEYS).forEach(i -> client.run("SET " + prefix + i + " " + VALUE + " " + options));
    }

    private void lowerLimitByKeys(String policy, int keys) {
        long limit = node.engine().reclaimer().usedBytes() - (long) keys * VALUE.length();
        client.run("CONFIG SET maxmemory " + limit + " maxmemory-policy " + policy);
    }

    private int count(String prefix) {
        return ((List<?>) client.call("KEYS " + prefix + "*")).size();
    }
}
