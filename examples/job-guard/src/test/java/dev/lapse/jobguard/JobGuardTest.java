package dev.lapse.jobguard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lapse.Lapse;
import dev.lapse.testing.Programs;
import dev.lapse.testing.StockRedis;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.params.XReadGroupParams;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JobGuardTest {
    private static final int DASHBOARD_PORT = Programs.freePort();

    /** Returns the locks whose time is up. */
    private static final String SHORTEN_LEASES = """
            local due = {}
            for _, lock in ipairs(redis.call('KEYS', 'job:*')) do
              local left = redis.call('PTTL', lock) - ARGV[1]
              redis.call('PEXPIRE', lock, math.max(1, left))
              if left <= 1 then table.insert(due, lock) end
            end
            return due
            """;

    @AutoClose
    private static final Servers SERVERS = new Servers(DASHBOARD_PORT);

    private final UnifiedJedis client = SERVERS.client;
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final Locks locks = new Locks(client);
    private final Ledger ledger = new Ledger();

    @BeforeEach
    void empty() {
        client.flushAll();
    }

    @Test
    void everyStepIsDoneOnceThoughWorkersAndThePrimaryStop() {
        List<Lapse> members = SERVERS.quorum.members();
        try (OldRedis oldRedis = new OldRedis()) {
            Runnable passOneSecond = () -> {
                pass(1);
                oldRedis.group.advanceClock(Duration.ofSeconds(1));
            };
            JobGuard story = new JobGuard(SERVERS, oldRedis, passOneSecond, events::add);
            story.run();
            JobGuard.JOBS.forEach(job -> assertEachStepOnce(story.ledger.entries(job)));
        } finally {
            members.stream().filter(member -> !member.isRunning()).forEach(SERVERS.quorum::restart);
        }
        assertThat(String.join("\n", events))
                .containsSubsequence(
                        "worker-2 takes job 2 with token 2",
                        "worker-2 dies",
                        "the primary dies",
                        "the lock of worker-2 expired, so job 2 is requeued",
                        "takes job 2",
                        "finishes job 2",
                        "counts 5 and serves 5. Filtered by expires_at, the running jobs are [1].")
                .contains("worker-3 has lost job 3: the ledger refuses token 3");
        assertThat(events).filteredOn(event -> event.contains("finishes")).hasSize(5);
        assertThat(client.keys("job:*")).isEmpty();
    }

    @Test
    void noJobRunsTwiceWhenThePrimaryIsCutOffAmidRequests() {
        List<String> jobs = IntStream.range(10, 40).mapToObj(String::valueOf).toList();
        jobs.forEach(locks::submit);
        Lapse primary = SERVERS.quorum.primary();
        Consumer<String> report = event -> {
            events.add(event);
            if (event.contains("takes job 20")) {
                SERVERS.quorum.isolate(primary);
            }
        };
        try {
            IntStream.range(0, 4)
                    .mapToObj(number -> new Worker("worker-" + number, locks, ledger, report))
                    .map(worker -> CompletableFuture.runAsync(() -> drain(worker), task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(SERVERS.quorum.primary()).isNotSameAs(primary);
        } finally {
            SERVERS.quorum.heal(primary);
        }
        assertThat(jobs).allSatisfy(job -> {
            assertThat(events)
                    .filteredOn(event -> event.contains("takes job " + job))
                    .hasSize(1);
            assertEachStepOnce(ledger.entries(job));
        });
        assertThat(events)
                .filteredOn(event -> event.contains("with token"))
                .map(event -> event.replaceFirst(".*with token ", ""))
                .doesNotHaveDuplicates();
        assertThat(client.keys("job:*")).isEmpty();
    }

    @Test
    void theLateWriteOfAPausedHolderIsRefused() {
        Supervisor supervisor = new Supervisor(client, event -> {});
        Worker paused = new Worker("paused", locks, ledger, events::add);
        Worker heir = new Worker("heir", locks, ledger, events::add);
        locks.submit("1");
        paused.workOneSecond();
        paused.workOneSecond();
        pass(31);
        supervisor.requeueExpired();
        heir.workOneSecond();

        paused.workOneSecond();
        heir.workOneSecond();

        assertThat(events)
                .containsExactly(
                        "paused takes job 1 with token 1, at step 0",
                        "heir takes job 1 with token 2, at step 1",
                        "paused has lost job 1: the ledger refuses token 1");
        assertThat(ledger.entries("1")).containsExactly(new Ledger.Entry(1, "paused"), new Ledger.Entry(2, "heir"));
        assertThat(locks.renew("1", "paused")).isFalse();
        locks.release("1", "paused");
        assertThat(client.get("job:1")).isEqualTo("heir");
    }

    @Test
    void aJobIsTakenAgainOnlyByAnOwnerWhoMissedTheReply() {
        assertThat(locks.take("1", "ann")).isEmpty();
        locks.submit("1");
        assertThat(locks.take("1", "ann")).hasValue(1);
        assertThat(locks.take("1", "ann")).hasValue(2);
        locks.submit("1");
        assertThat(locks.take("1", "bob")).isEmpty();
        assertThat(locks.waiting()).containsExactly("1");
    }

    @Test
    void renewalKeepsALockAndTheDashboardShowsItUntilItLapses() {
        locks.submit("1");
        locks.take("1", "ann");
        pass(20);
        assertThat(locks.renew("1", "ann")).isTrue();
        pass(15);
        await().untilAsserted(
                        () -> assertThat(runningOnDashboard()).contains("\"key\":\"job:1\"", "\"owner\":\"ann\""));
        pass(16);
        await().untilAsserted(() -> assertThat(runningOnDashboard()).contains("\"jobs\":[]"));
    }

    @Test
    void aSupervisorThatRestartsRequeuesWhatItHadReadOnce() {
        new Supervisor(client, events::add).requeueExpired();
        locks.submit("1");
        locks.take("1", "ann");
        pass(31);
        client.xreadGroup(
                "requeue",
                "supervisor",
                XReadGroupParams.xReadGroupParams(),
                Map.of("__expired__", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY));
        Supervisor restarted = new Supervisor(client, events::add);
        restarted.requeueExpired();
        restarted.requeueExpired();
        assertThat(events).containsExactly("the lock of ann expired, so job 1 is requeued");
        assertThat(locks.waiting()).containsExactly("1");
    }

    @Test
    void onStockRedisTheReaderDropsWhatIsPastItsStamp(@TempDir Path folder) {
        try (StockRedis redis = new StockRedis(folder);
                Jedis stock = redis.connect()) {
            StampedLocks stamped = new StampedLocks(stock, stock);
            assertThat(stamped.take("1", "worker-10")).isTrue();
            assertThat(stamped.renew("1", "worker-1")).isFalse();
            assertThat(stamped.renew("1", "worker-10")).isTrue();
            assertThat(stamped.running(List.of("1", "2"), stamped.nowMillis())).containsExactly("1");
            assertThat(stamped.running(List.of("1", "2"), stamped.nowMillis() + 31_000))
                    .isEmpty();
        }
    }

    private void drain(Worker worker) {
        while (!worker.isIdle() || !locks.waiting().isEmpty()) {
            worker.workOneSecond();
        }
    }

    private static void assertEachStepOnce(List<Ledger.Entry> entries) {
        assertThat(entries)
                .map(Ledger.Entry::step)
                .isEqualTo(IntStream.rangeClosed(1, Worker.JOB_STEPS).boxed().toList());
    }

    /** No clock can hurry a quorum's time, so this takes the time off the leases. */
    private void pass(int seconds) {
        for (Object lock : (List<?>) client.eval(SHORTEN_LEASES, 0, String.valueOf(seconds * 1000))) {
            await().until(() -> !client.exists((String) lock));
        }
    }

    private static String runningOnDashboard() throws IOException {
        URI jobs = URI.create("http://127.0.0.1:" + DASHBOARD_PORT + "/api/jobs?prefix=job:");
        try (InputStream page = jobs.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new String(page.readAllBytes(), UTF_8);
        }
    }
}
