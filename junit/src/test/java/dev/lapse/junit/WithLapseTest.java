package dev.lapse.junit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.LapseGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

@WithLapse(replicas = 1)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WithLapseTest {
    private final List<Lapse> given = new ArrayList<>();
    private Jedis client;

    @BeforeEach
    void connect(LapseGroup group) {
        given.add(group.primary());
        given.addAll(group.replicas());
        client = new Jedis(group.primary().uri(), 30_000);
    }

    @AfterEach
    void disconnect(Lapse server) {
        assertThat(client.info("server")).contains("tcp_port:" + server.port());
        client.close();
    }

    @AfterAll
    void everyServerWasClosed() {
        assertThat(given).isNotEmpty().noneMatch(Lapse::isRunning);
    }

    @RepeatedTest(2)
    void eachTestHasServersOfItsOwn(LapseGroup group, Lapse primary) {
        assertThat(primary).isSameAs(group.primary());
        assertThat(group.replicas()).hasSize(1);
        assertThat(client.incr("runs")).isEqualTo(1);
    }

    @Test
    @WithLapse(
            replicas = 2,
            mode = Lapse.Mode.REDIS_3_0,
            settings = {"counted-prefixes job: lock:", "syslog-ident \"two wörds\""})
    void theAnnotationOnAMethodWins(LapseGroup group) {
        assertThat(group.replicas()).hasSize(2);
        assertThat(client.configGet("*"))
                .containsEntry("expiry-mode", "redis-3.0")
                .containsEntry("counted-prefixes", "job: lock:")
                .containsEntry("syslog-ident", "two wörds");
    }

    @Test
    @WithLapse(frozenClock = true)
    void aFrozenClockMovesOnlyAsFarAsItIsAdvanced(Lapse server) {
        Instant start = server.clock().instant();
        client.set("job:1", "worker", SetParams.setParams().ex(30));
        server.advanceClock(Duration.ofMillis(29_999));

        assertThat(client.pttl("job:1")).isEqualTo(1);
        assertThat(server.clock().instant()).isEqualTo(start.plusMillis(29_999));
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class SharedByAClass {
        private LapseGroup shared;

        @BeforeAll
        void share(LapseGroup group) {
            shared = group;
        }

        @RepeatedTest(2)
        void hasTheServersOfItsBeforeAll(LapseGroup group) {
            assertThat(group).isSameAs(shared);
            assertThat(group.replica().isRunning()).isTrue();
        }

        @Test
        @WithLapse(replicas = 1)
        void unlessItAsksForItsOwn(LapseGroup group) {
            assertThat(group).isNotSameAs(shared);
        }
    }
}
