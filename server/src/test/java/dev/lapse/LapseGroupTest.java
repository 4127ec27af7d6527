package dev.lapse;

import static dev.lapse.Clients.ask;
import static dev.lapse.Clients.connect;
import static dev.lapse.Clients.get;
import static dev.lapse.Clients.info;
import static dev.lapse.Clients.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.params.SetParams;

class LapseGroupTest {
    private static final Duration LEASE = Duration.ofSeconds(30);

    @ParameterizedTest
    @EnumSource
    void aLockHasExpiredEverywhereWhenTheClockHasMoved(Lapse.Mode mode) {
        try (LapseGroup group = Lapse.builder().mode(mode).startGroup(2)) {
            for (int round = 1; round <= 20; round++) {
                lock(group.primary());
                group.advanceClock(LEASE);

                assertThat(info(group.primary())).contains("expired_keys:" + round + "\r");
                for (Lapse replica : group.replicas()) {
                    assertThat(info(replica))
                            .contains("live_keys:0", "ghost_keys:0")
                            .contains("expired_keys:" + (mode == Lapse.Mode.EXACT ? round : 0) + "\r");
                }
            }
        }
    }

    @Test
    void aReplicasEventPrecedesWhatIsAskedAfterwards() {
        try (LapseGroup group =
                        Lapse.builder().set("notify-keyspace-events", "Ex").startGroup(1);
                Connection listener =
                        new Connection(group.replica().host(), group.replica().port())) {
            listener.sendCommand(Protocol.Command.SUBSCRIBE, "__keyevent@0__:expired");
            listener.getOne();
            lock(group.primary());
            group.advanceClock(LEASE);

            listener.sendCommand(Protocol.Command.PING);
            assertThat(listener.getMultiBulkReply()).containsExactly("message", "__keyevent@0__:expired", "lock");
        }
    }

    @Test
    void movingFarAheadDropsNobody() {
        try (LapseGroup group = Lapse.builder().set("timeout", "300").startGroup(1);
                Jedis client = connect(group.primary())) {
            long id = client.clientId();
            group.advanceClock(Duration.ofDays(3650));
            client.set("later", "yes");
            group.awaitReplicas();

            assertThat(client.clientId()).isEqualTo(id);
            assertThat(client.info("stats")).contains("sync_full:1", "sync_partial_ok:0");
            assertThat(get(group.replica(), "later")).isEqualTo("yes");
        }
    }

    @ParameterizedTest
    @CsvSource({"EXACT, 0,", "REDIS_7_4, 1,", "REDIS_3_0, 1, owner"})
    void eachModeShowsItsGhosts(Lapse.Mode mode, long counted, String served) {
        try (LapseGroup group = Lapse.builder().mode(mode).startGroup(1)) {
            group.primary().pauseExpiry();
            lock(group.primary());
            group.advanceClock(LEASE);
            assertThat(size(group.replica())).isEqualTo(counted);
            assertThat(get(group.replica(), "lock")).isEqualTo(served);

            group.primary().resumeExpiry();
            assertThat(info(group.replica())).contains("ghost_keys:0");
        }
    }

    @Test
    void aHeldLinkStaysUpAndACutOneResumes() {
        try (LapseGroup group = Lapse.builder().startGroup(3)) {
            Lapse held = group.replicas().get(0);
            Lapse cut = group.replicas().get(1);
            group.holdReplication(held);
            group.cutReplication(cut);
            lock(group.primary());
            group.awaitReplicas();
            assertThat(group.replicas()).map(Clients::size).containsExactly(0L, 0L, 1L);
            assertThat(info(held)).contains("master_link_status:up");
            assertThat(info(cut)).contains("master_link_status:down");

            group.releaseReplication();
            assertThat(group.replicas()).map(Clients::size).containsExactly(1L, 1L, 1L);
            assertThat(info(group.primary())).contains("sync_full:3", "sync_partial_ok:1");
        }
    }

    @Test
    void aLaterReplicaHasItsOwnSettingsAndTheGroupsTime() {
        try (LapseGroup group = Lapse.builder().mode(Lapse.Mode.REDIS_7_4).startGroup(0)) {
            group.primary().pauseExpiry();
            lock(group.primary());
            group.advanceClock(LEASE);
            Lapse same = group.addReplica(settings -> {});
            Lapse exact = group.addReplica(settings -> settings.mode(Lapse.Mode.EXACT));

            assertThat(get(same, "lock")).isNull();
            assertThat(size(same)).isEqualTo(1);
            assertThat(size(exact)).isZero();
        }
    }

    @Test
    void waitsForADelayedLink() {
        try (LapseGroup group = Lapse.builder().startGroup(1)) {
            group.delayReplication(Duration.ofMillis(100));
            lock(group.primary());
            group.awaitReplicas();
            assertThat(get(group.replica(), "lock")).isEqualTo("owner");
        }
    }

    @ParameterizedTest
    @CsvSource({"EXACT, owner", "REDIS_7_4,"})
    void onlyARedisReplicaWithAFastClockFreesALockEarly(Lapse.Mode mode, String seen) {
        try (LapseGroup group = Lapse.builder().mode(mode).startGroup(1)) {
            lock(group.primary());
            group.replica().skewClock(Duration.ofHours(1));
            assertThat(group.replica().now()).isAfter(group.primary().now().plus(Duration.ofMinutes(59)));
            assertThat(get(group.replica(), "lock")).isEqualTo(seen);

            group.replica().skewClock(Duration.ZERO);
            assertThat(get(group.replica(), "lock")).isEqualTo("owner");
        }
    }

    @Test
    void aPromotionLosesWhatWasHeldBack() {
        try (LapseGroup group = Lapse.builder().startGroup(2)) {
            Lapse former = group.primary();
            Lapse heir = group.replica();
            ask(former, client -> client.set("before", "yes"));
            group.holdReplication(heir);
            lock(former);

            group.promote(heir);
            assertThat(group.primary()).isSameAs(heir);
            assertThat(group.replicas()).hasSize(2).endsWith(former).allSatisfy(replica -> {
                assertThat(get(replica, "before")).isEqualTo("yes");
                assertThat(get(replica, "lock")).isNull();
            });
        }
    }

    @Test
    void goesOnAfterThePrimaryHasStopped() {
        try (LapseGroup group = Lapse.builder().startGroup(2)) {
            lock(group.primary());
            group.awaitReplicas();
            group.primary().close();
            assertThatIllegalStateException().isThrownBy(group::awaitReplicas).withMessageContaining("promote");
            group.advanceClock(LEASE);

            group.promote(group.replica());
            assertThat(group.replicas()).hasSize(1);
            assertThat(info(group.replica())).contains("ghost_keys:0", "expired_keys:1");
        }
    }

    @Test
    void replicasUseThePasswordAndCountAtOnce() {
        Lapse.Builder guarded = Lapse.builder().set("requirepass", "secret").set("min-replicas-to-write", "1");
        try (LapseGroup group = guarded.startGroup(1);
                Jedis client = connect(group.primary())) {
            client.auth("secret");
            assertThat(client.set("key", "value")).isEqualTo("OK");
        }
    }

    @Test
    void refusesAServerThatIsNotItsReplica() {
        try (LapseGroup group = Lapse.builder().startGroup(0);
                Lapse stranger = Lapse.start()) {
            assertThatIllegalStateException().isThrownBy(group::holdReplication).withMessageContaining("no replica");
            assertThatIllegalArgumentException().isThrownBy(() -> group.promote(group.primary()));
            assertThatIllegalArgumentException().isThrownBy(() -> group.promote(stranger));
        }
    }

    private static void lock(Lapse server) {
        ask(server, client -> client.set("lock", "owner", SetParams.setParams().px(LEASE.toMillis())));
    }
}
