package dev.lapse.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import dev.lapse.testing.Patience;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisSentinelPool;
import redis.clients.jedis.params.SetParams;

class LapseQuorumTest {
    @Test
    @SuppressWarnings("deprecation") // The pool is what most programs still use.
    void aLockOutlastsItsPrimaryAndASentinelClientFollows() {
        try (LapseQuorum quorum = LapseQuorum.start(3, settings -> settings.set("quorum-name", "locks"))) {
            Lapse first = quorum.primary();
            assertThat(quorum.followers()).hasSize(2).doesNotContain(first);
            assertThat(lock(first)).isEqualTo("OK");

            quorum.kill(first);
            Lapse second = quorum.primary();
            assertThat(quorum.members()).hasSize(2).contains(second);
            assertThat(lock(second)).isNull();
            try (JedisSentinelPool pool = new JedisSentinelPool(quorum.name(), quorum.sentinels())) {
                assertThat(pool.getCurrentHostMaster().getPort()).isEqualTo(second.port());
            }

            quorum.isolate(second);
            assertThatThrownBy(quorum::primary).hasMessageContaining("without a majority");
            Lapse restarted = quorum.restart(first);
            assertThat(restarted.port()).isEqualTo(first.port());
            assertThat(lock(quorum.primary())).isNull();
            // Until it has stepped down, it closes the connection instead.
            Patience.await()
                    .pollInSameThread()
                    .untilAsserted(
                            () -> assertThatThrownBy(() -> holder(second)).hasMessageContaining("MASTERDOWN"));
            quorum.heal(second);
            assertThat(quorum.members())
                    .hasSize(3)
                    .allSatisfy(member -> assertThat(holder(member)).isEqualTo("me"));
        }
    }

    @Test
    void aWrongSettingOrSizeIsRefused() {
        assertThatThrownBy(() -> LapseQuorum.start(0)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> LapseQuorum.start(1, settings -> settings.set("maxmemory", "much")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("maxmemory");
    }

    private static String lock(Lapse server) {
        try (Jedis client = new Jedis(server.uri(), 30_000)) {
            return client.set("lock", "me", SetParams.setParams().nx().ex(600));
        }
    }

    private static String holder(Lapse server) {
        try (Jedis client = new Jedis(server.uri(), 30_000)) {
            return client.get("lock");
        }
    }
}
