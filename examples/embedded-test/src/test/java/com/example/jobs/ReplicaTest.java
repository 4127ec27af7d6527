package com.example.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.LapseGroup;
import dev.lapse.junit.WithLapse;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a reader of the replica sees of a lock. */
@WithLapse(replicas = 1, settings = "notify-keyspace-events Ex")
class ReplicaTest {
    private final RedisClient lettuce = RedisClient.create();
    private RedisCommands<String, String> primary;
    private RedisCommands<String, String> replica;

    @BeforeEach
    void takeALock(LapseGroup group) {
        primary = lettuce.connect(RedisURI.create(group.primary().uri())).sync();
        replica = lettuce.connect(RedisURI.create(group.replica().uri())).sync();
        primary.psetex("job:1", JobLocks.LEASE.toMillis(), "worker");
    }

    @AfterEach
    void disconnect() {
        lettuce.close();
    }

    @Test
    void theReplicaAnnouncesTheExpiry(LapseGroup group) {
        List<String> expired = new CopyOnWriteArrayList<>();
        StatefulRedisPubSubConnection<String, String> events =
                lettuce.connectPubSub(RedisURI.create(group.replica().uri()));
        events.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String key) {
                expired.add(key);
            }
        });
        events.sync().subscribe("__keyevent@0__:expired");

        group.advanceClock(JobLocks.LEASE);

        // The event has been sent, so it arrives before this reply does.
        events.sync().ping();
        assertThat(expired).containsExactly("job:1");
    }

    @Test
    void aReplicaThatIsCutOffStillCountsNoDeadLock(LapseGroup group) {
        group.cutReplication();
        assertThat(replica.dbsize()).isEqualTo(1);
        group.advanceClock(JobLocks.LEASE);
        assertThat(replica.dbsize()).isZero();
    }

    @Test
    @WithLapse(replicas = 1, mode = Lapse.Mode.REDIS_7_4)
    void redisCountsTheDeadLock(LapseGroup group) {
        group.primary().pauseExpiry();
        group.advanceClock(JobLocks.LEASE);
        assertThat(replica.get("job:1")).isNull();
        assertThat(replica.dbsize()).isEqualTo(1);
    }

    @Test
    @WithLapse(replicas = 1, mode = Lapse.Mode.REDIS_3_0)
    void oldRedisServesTheDeadLock(LapseGroup group) {
        group.primary().pauseExpiry();
        group.advanceClock(JobLocks.LEASE);
        assertThat(replica.get("job:1")).isEqualTo("worker");
    }

    @Test
    @WithLapse(replicas = 1, mode = Lapse.Mode.REDIS_7_4)
    void aRedisReplicaWithAFastClockShowsAHeldLockAsFree(LapseGroup group) {
        group.replica().skewClock(Duration.ofMinutes(1));
        assertThat(primary.get("job:1")).isEqualTo("worker");
        assertThat(replica.get("job:1")).isNull();
    }

    @Test
    void aReleaseIsSeenLateOverAStalledLink(LapseGroup group) {
        group.holdReplication();
        primary.del("job:1");
        assertThat(replica.get("job:1")).isEqualTo("worker");
        group.releaseReplication();
        assertThat(replica.get("job:1")).isNull();
    }

    @Test
    void aFailoverLosesTheLockThatWasOnItsWay(LapseGroup group) {
        group.holdReplication();
        primary.set("job:2", "worker");
        group.promote(group.replica());
        assertThat(replica.setnx("job:1", "another")).isFalse();
        assertThat(replica.setnx("job:2", "another")).isTrue();
    }
}
