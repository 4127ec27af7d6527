package dev.lapse;

import static dev.lapse.Clients.ask;
import static dev.lapse.Clients.get;
import static dev.lapse.Clients.info;
import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

class FrozenClockTest {
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    @ParameterizedTest
    @EnumSource
    void aKeyLivesToItsLastMillisecondEveryTime(Lapse.Mode mode) {
        try (LapseGroup group = Lapse.builder().mode(mode).startGroup(1)) {
            group.freezeClock();
            Instant start = group.clock().instant();
            for (int round = 0; round < 20; round++) {
                lock(group.primary());
                group.advanceClock(Duration.ofMillis(29_999));
                expectMillisLeft(group, 1);
                group.advanceClock(MILLISECOND);
                expectMillisLeft(group, 0);
                group.advanceClock(MILLISECOND);
                expectMillisLeft(group, -2);
            }
            assertThat(group.clock().instant()).isEqualTo(start.plusMillis(20 * 30_001));
            assertThat(info(group.primary())).contains("expired_keys:20\r");
        }
    }

    /** The link is slower than the smaller skews, which a running clock could not tell from none. */
    @ParameterizedTest
    @ValueSource(ints = {-500, -3, 60_000})
    void aReplicaMakesUpForASkewExactly(int skewMillis) {
        try (LapseGroup group = Lapse.builder().startGroup(1)) {
            group.freezeClock();
            group.delayReplication(Duration.ofMillis(10));
            group.primary().skewClock(Duration.ofMillis(skewMillis));
            lock(group.primary());
            group.advanceClock(Duration.ofMillis(29_999));

            expectMillisLeft(group, 1);
            assertThat(group.primary().clock().millis()).isEqualTo(group.clock().millis() + skewMillis);
        }
    }

    @Test
    void itStaysFrozenForANewReplicaAndAcrossAFailover() {
        try (LapseGroup group =
                Lapse.builder().set("replica-serve-stale-data", "no").startGroup(0)) {
            group.primary().freezeClock();
            lock(group.primary());
            group.promote(group.addReplica(settings -> {}));

            expectMillisLeft(group, 30_000);
        }
    }

    @Test
    void theCodeUnderTestSeesTheServersTimeInAnyZone() {
        try (Lapse server = Lapse.start()) {
            Clock clock = server.clock();
            Clock inOslo = clock.withZone(ZoneId.of("Europe/Oslo"));
            server.freezeClock();
            server.advanceClock(Duration.ofDays(400));
            List<String> time = ask(server, Jedis::time);

            assertThat(clock.instant())
                    .isEqualTo(Instant.ofEpochSecond(Long.parseLong(time.get(0)), 1000 * Long.parseLong(time.get(1))))
                    .isEqualTo(inOslo.instant())
                    .isEqualTo(server.now());
            assertThat(clock.getZone()).isEqualTo(ZoneOffset.UTC);
            assertThat(inOslo.withZone(ZoneOffset.UTC)).isEqualTo(clock).isNotEqualTo(inOslo);
        }
    }

    @Test
    void timeoutsStillEndAndAnUnfrozenClockRunsOnFromWhereItStood() {
        try (Lapse server = Lapse.start()) {
            server.freezeClock();
            server.advanceClock(Duration.ofDays(1));
            Instant frozen = server.now();
            ask(
                    server,
                    client -> client.set("lock", "owner", SetParams.setParams().px(1)));
            Object popped = ask(server, client -> client.blpop(0.02, "queue"));
            assertThat(popped).isNull();
            server.freezeClock();
            assertThat(get(server, "lock")).isEqualTo("owner");
            assertThat(server.now()).isEqualTo(frozen);

            long startNanos = System.nanoTime();
            server.unfreezeClock();
            assertThat(server.now())
                    .isBetween(
                            frozen,
                            frozen.plusNanos(System.nanoTime() - startNanos).plusMillis(1));
            await().until(() -> info(server).contains("expired_keys:1\r"));
        }
    }

    private static void lock(Lapse server) {
        ask(server, client -> client.set("lock", "owner", SetParams.setParams().ex(30)));
    }

    private static void expectMillisLeft(LapseGroup group, long millis) {
        for (Lapse server : List.of(group.replica(), group.primary())) {
            long left = ask(server, client -> client.pttl("lock"));
            assertThat(left).isEqualTo(millis);
        }
    }
}
