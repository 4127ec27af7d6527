package dev.lapse.jobguard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.testing.Programs;
import dev.lapse.testing.StockRedis;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.XReadGroupParams;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JobGuardTest {
    private final int dashboardPort = Programs.freePort();
    private final List<String> events = new ArrayList<>();

    @AutoClose
    private final Pair servers = new Pair(Lapse.Mode.EXACT, dashboardPort);

    private final Locks locks = new Locks(servers.primary, servers.replica);

    @Test
    void theJobOfTheDeadWorkerIsDoneByAnother() {
        try (Pair oldRedis = new Pair(Lapse.Mode.REDIS_3_0, 0)) {
            Runnable passOneSecond =
                    () -> List.of(servers, oldRedis).forEach(pair -> pair.advanceClock(Duration.ofSeconds(1)));
            new JobGuard(servers, oldRedis, passOneSecond, events::add).run();
        }
        assertThat(String.join("\n", events))
                .containsSubsequence(
                        "worker-2 takes job 2",
                        "worker-2 dies",
                        "the lock of worker-2 expired, so job 2 is requeued",
                        "takes job 2",
                        "finishes job 2",
                        "counts 5 and serves 5. Filtered by expires_at, the running jobs are [1].");
        assertThat(events).filteredOn(event -> event.contains("finishes")).hasSize(5);
        assertThat(servers.primary.keys("job:*")).isEmpty();
    }

    @Test
    void renewalKeepsALockAndTheDashboardShowsItUntilItLapses() throws IOException {
        assertThat(locks.take("1", "ann")).isTrue();
        pass(20);
        assertThat(locks.renew("1", "ann")).isTrue();
        pass(15);
        servers.awaitReplica();
        assertThat(runningOnDashboard()).contains("\"key\":\"job:1\"", "\"owner\":\"ann\"");
        pass(16);
        assertThat(runningOnDashboard()).contains("\"jobs\":[]");
    }

    @Test
    void aWorkerThatStalledNeitherRenewsNorReleasesItsSuccessorsLock() {
        Worker stalled = new Worker("stalled", locks, events::add);
        servers.primary.zadd(Worker.WAITING, 0, "1");
        stalled.workOneSecond();
        pass(31);
        assertThat(locks.take("1", "heir")).isTrue();
        for (int second = 0; second < Worker.JOB_SECONDS; second++) {
            stalled.workOneSecond();
        }
        assertThat(events).containsExactly("stalled takes job 1", "stalled has lost job 1");
        assertThat(locks.release("1", "stalled")).isFalse();
        assertThat(servers.primary.get("job:1")).isEqualTo("heir");
    }

    @Test
    void aReplicaThatIsBehindGivesNoLockAway() {
        servers.replica.replicaofNoOne();
        servers.primary.zadd(Worker.WAITING, 0, "1");
        locks.take("1", "ann");
        assertThat(locks.looksTaken("1")).isFalse();
        new Worker("bob", locks, events::add).workOneSecond();
        assertThat(events).isEmpty();
        assertThat(servers.primary.get("job:1")).isEqualTo("ann");
    }

    @Test
    void aSupervisorThatRestartsRequeuesWhatItHadReadOnce() {
        new Supervisor(servers.primary, events::add).requeueExpired();
        locks.take("1", "ann");
        pass(31);
        assertThat(servers.primary.get("job:1")).isNull();
        servers.primary.xreadGroup(
                "requeue",
                "supervisor",
                XReadGroupParams.xReadGroupParams(),
                Map.of("__expired__", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY));
        Supervisor restarted = new Supervisor(servers.primary, events::add);
        restarted.requeueExpired();
        restarted.requeueExpired();
        assertThat(events).containsExactly("the lock of ann expired, so job 1 is requeued");
        assertThat(servers.primary.zrange(Worker.WAITING, 0, -1)).containsExactly("1");
    }

    @Test
    void onStockRedisTheReaderDropsWhatIsPastItsStamp(@TempDir Path folder) {
        try (StockRedis redis = new StockRedis(folder);
                Jedis client = redis.connect()) {
            StampedLocks stamped = new StampedLocks(client, client);
            assertThat(stamped.take("1", "worker-10")).isTrue();
            assertThat(stamped.renew("1", "worker-1")).isFalse();
            assertThat(stamped.renew("1", "worker-10")).isTrue();
            assertThat(stamped.running(List.of("1", "2"), stamped.nowMillis())).containsExactly("1");
            assertThat(stamped.running(List.of("1", "2"), stamped.nowMillis() + 31_000))
                    .isEmpty();
        }
    }

    private void pass(int seconds) {
        servers.advanceClock(Duration.ofSeconds(seconds));
    }

    private String runningOnDashboard() throws IOException {
        URI jobs = URI.create("http://127.0.0.1:" + dashboardPort + "/api/jobs?prefix=job:");
        try (InputStream page = jobs.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new String(page.readAllBytes(), UTF_8);
        }
    }
}
