package dev.lapse.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpiryTest extends NodeTest {
    @Test
    void keysGoInDeadlineOrderOneMillisecondPastTheirDeadline() {
        client.run("SET c v PX 30", "SET a v PX 10", "SET b v PX 20", "SET lasting v EX 3600");
        assertThat(eventsOf(() -> world.advance(10))).isEmpty();
        assertThat(eventsOf(() -> world.advance(1))).containsExactly("expired a");
        world.jump(100);
        assertThat(effectsOf(world::settle)).containsExactly("DEL b", "DEL c");
        assertThat(client.info()).containsEntry("expired_keys", "3").containsEntry("expiry_lag_max_ms", "91");
    }

    @Test
    void lazyFreeingIsSentAsUnlink() {
        client.run("CONFIG SET lazyfree-lazy-expire yes", "SET a v PX 10");
        assertThat(effectsOf(() -> world.advance(11))).containsExactly("UNLINK a");
    }

    @Test
    void aPauseHidesDeadKeysAndKeepsThem() {
        client.run("SET a v PX 10", "CLIENT PAUSE 100 WRITE");
        assertThat(effectsOf(() -> {
                    world.advance(50);
                    client.expect("GET a", null).expect("DBSIZE", 0);
                }))
                .isEmpty();
        assertThat(effectsOf(() -> world.advance(50))).containsExactly("DEL a");
    }

    @Test
    void ghostsAreNeverListed() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET alive v");
        for (int n = 0; n < 2000; n++) {
            client.send("SET ghost" + n + " v PX 1");
        }
        assertThat(client.replies()).hasSize(2000);
        world.advance(5);
        client.expect("RANDOMKEY", "alive").expect("SCAN 0 COUNT 5000", List.of("0", List.of("alive")));
        assertThat(client.info())
                .containsEntry("ghost_keys", "2000")
                .containsEntry("oldest_ghost_age_ms", "4")
                .containsEntry("db0", "keys=1,expires=0,avg_ttl=0");
        client.run("DEL alive").expect("RANDOMKEY", null);
    }

    @Test
    void samplingLeavesShortLocksAmongLongOnes() {
        client.run("CONFIG SET expiry-mode redis-7.4");
        for (int n = 0; n < 10_000; n++) {
            client.send("SET k" + n + " v PX " + (n < 100 ? 1 : 3_600_000));
        }
        assertThat(client.replies()).hasSize(10_000);
        world.advance(1000);
        assertThat((Long) client.call("DBSIZE")).isBetween(9980L, 10_000L);
        client.run("CONFIG SET expiry-mode exact").expect("DBSIZE", 9900);
    }

    @Test
    void samplingClearsADatabaseThatIsMostlyDead() {
        client.run("CONFIG SET expiry-mode redis-3.0");
        for (int n = 0; n < 1000; n++) {
            client.send("SET k" + n + " v PX 1");
        }
        assertThat(client.replies()).hasSize(1000);
        world.advance(50);
        client.expect("DBSIZE", 1000);
        world.advance(51);
        client.expect("DBSIZE", 0);
    }

    @Test
    void aPrefixAddedLaterIsWaitedFor() {
        client.run("DEBUG POPULATE 3000 job").expectError("KEYCOUNT job:", "ERR that prefix is not counted");
        client.run("CONFIG SET counted-prefixes job:1");
        assertThat(client.send("KEYCOUNT job:1").replies()).isEmpty();
        world.advance(200);
        assertThat(client.replies()).containsExactly(1111L);
    }

    @Test
    void aWriteThatFollowsAPauseInItsTransactionRemovesTheDeadKeyThatItReads() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SADD live a", "SADD dead b", "PEXPIRE dead 1");
        world.advance(5);

        assertThat(effectsOf("MULTI", "CLIENT PAUSE 10 WRITE", "SUNIONSTORE both live dead", "EXEC"))
                .containsExactly("MULTI", "DEL dead", "SUNIONSTORE both live dead", "EXEC");
    }

    @Test
    void aRandomKeyIsAnyOfTheFewLiveOnesAmongGhosts() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET lasting v", "SET later v PX 5000", "SET barely v PX 1001");
        client.run("EVAL \"for i = 1, 30000 do redis.call('SET', i, 'v', 'PX', 1 + i % 1000) end\" 0");
        world.advance(1001);

        assertThat(Stream.generate(() -> client.call("RANDOMKEY")).limit(60).distinct())
                .containsExactlyInAnyOrder("lasting", "later", "barely");
    }
}
