package dev.lapse.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.host.Capacity;
import dev.lapse.store.Memory;
import dev.lapse.store.PageSource;
import dev.lapse.testing.Dump;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.LargeKeys;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What scripts, transactions, eviction and snapshots do when the server has all the memory that it can have. */
class FullMemoryTest {
    private static final int MIB = 1 << 20;
    private static final String BALLAST = "b".repeat(10_000);
    private static final String TAKE =
            "local job = redis.call('LPOP', 'wait'); redis.call('HSET', 'active', job, ARGV[1]); return job";

    private final World world = new World();
    private final TestNode node = world.startOn(new FakeDisk(new ManualClock()), "--appendonly", "yes")
            .limitMemory(24 * MIB);
    private final TestClient client = node.connect();

    @AfterEach
    void closeWorld() {
        world.close();
    }

    @Test
    void aScriptThatPopsAJobAndRecordsItLosesNone() {
        IntStream.range(0, 5000).forEach(job -> client.send("RPUSH wait " + job));
        client.replies();

        long refused = IntStream.range(0, 5000)
                .filter(n -> client.callWords("EVAL", TAKE, 0, "x".repeat(5000)) instanceof Resp.Failure)
                .count();

        assertThat(refused).isBetween(500L, 2000L);
        client.expect("LLEN wait", refused).expect("HLEN active", 5000 - refused);
        node.stop();
        node.boot();
        node.connect().expect("LLEN wait", refused).expect("HLEN active", 5000 - refused);
    }

    @Test
    void scriptsThatDrainAnOverfullServerShareTheirSparePage() {
        int[] pagesTaken = {0};
        node.rebootWith(() -> Capacity.of(24 * MIB), size -> {
            pagesTaken[0]++;
            return PageSource.HEAP.allocate(size);
        });
        TestClient worker = node.connect();
        IntStream.range(0, 9000).forEach(job -> worker.send("RPUSH wait " + "j".repeat(1000)));
        worker.replies();
        worker.run("CONFIG SET maxmemory-process 11mb");
        assertThat(worker.callWords("SET", "probe", "v")).isInstanceOf(Resp.Failure.class);
        pagesTaken[0] = 0;

        for (int job = 0; job < 1000; job++) {
            worker.callWords("EVAL", "return redis.call('LPOP', 'wait')", 0);
        }

        worker.expect("LLEN wait", 8000);
        assertThat(pagesTaken[0]).isLessThan(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 200})
    void scriptsFindTheRoomThatScatteredDeletesLeave(int deletes) {
        client.run("RPUSH wait 1 2 3");
        int keys = 0;
        while (!(client.callWords("SET", "key" + keys, BALLAST) instanceof Resp.Failure)) {
            keys++;
        }
        assertThat(client.callWords("EVAL", TAKE, 0, "x".repeat(20_000))).isInstanceOf(Resp.Failure.class);

        for (int key = 0; key < 8 * deletes; key += 8) {
            client.expect("DEL key" + key, 1);
        }

        assertThat(client.callWords("EVAL", TAKE, 0, "x".repeat(20_000))).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "#!lua\n"})
    void aScriptThatOnlyFreesRunsOnAFullServer(String shebang) {
        client.run("RPUSH wait 1 2 3", "HSET active 0 v");
        fill(client);

        assertThat(client.callWords(
                        "EVAL", shebang + "redis.call('LPOP', 'wait'); return redis.call('HDEL', 'active', 0)", 0))
                .isEqualTo(1L);
        client.expect("LLEN wait", 2)
                .run("MULTI", "LPOP wait", "EVAL \"return redis.call('LPOP', 'wait')\" 0")
                .expect("EXEC", List.of("2", "3"));
    }

    @Test
    void aScriptThatHasChangedNothingMayCatchTheRefusalAndMakeRoom() {
        fill(client);
        client.expect("EVAL \"if redis.pcall('SET', 'k', 'v').err then return redis.call('DEL', 'b0') end\" 0", 1);
    }

    @Test
    void noOneHearsOfWhatIsTakenBack() {
        client.run(
                "CONFIG SET notify-keyspace-events KA expiry-feed-prefixes job:",
                "DEBUG SET-ACTIVE-EXPIRE 0",
                "RPUSH wait 1 2",
                "SET job:1 v PX 1");
        world.advance(2);
        TestClient listener = node.connect().run("PSUBSCRIBE *");
        String script = "redis.call('GET', 'job:1'); redis.call('PUBLISH', 'taken', redis.call('LPOP', 'wait')) ";

        assertThat(client.callWords("EVAL", script + "redis.pcall('SETRANGE', 'k', 30e6, 'v')", 0))
                .isEqualTo(new Resp.Failure(MemoryBudget.refusal().text()));
        assertThat(listener.replies()).isEmpty();
        assertThat(client.info()).containsEntry("ghost_keys", "1");

        client.callWords("EVAL", script, 0);
        assertThat(listener.replies())
                .map(message -> (Object) ((List<?>) message).get(3))
                .containsExactly("expired", "lpop", "1", "xadd");
        client.expect("XLEN __expired__", 1);
    }

    @Test
    void aTransactionIsTakenBackWithTheScriptInIt() {
        client.run("RPUSH wait 1 2");
        fill(client);
        client.run("MULTI", "LPOP wait", "SELECT 1", "EVAL \"redis.call('SET', 'k', 'v')\" 0", "FLUSHALL");

        client.expectError("EXEC", "EXECABORT Transaction discarded because of: OOM")
                .expect("LLEN wait", 2);
    }

    @Test
    void whatNoSavepointCoversIsNotBegunNearTheLimit() {
        client.run("RPUSH wait 1 2", "MULTI", "HELLO 3", "SET k v").expectError("EXEC", "EXECABORT");
        assertThat(client.send("GET k").rawReplies()).isEqualTo("$-1\r\n");

        client.run("MULTI", "LPOP wait", "MIGRATE 127.0.0.1 1 wait 0 10")
                .expectError("EXEC", "EXECABORT Transaction discarded because of: OOM")
                .expect("LLEN wait", 2);
    }

    @Test
    void aTransactionThatCannotBeTakenBackNeedsTheReserve() {
        client.run("MULTI", "CONFIG SET timeout 9", "SET k v")
                .expectError("EXEC", "EXECABORT")
                .expect("CONFIG GET timeout", List.of("timeout", "0"));
    }

    @Property(tries = 6, seed = "1", shrinking = ShrinkingMode.OFF)
    void whateverAScriptRemovesIsPutBack(@ForAll long seed) {
        try (World other = new World(seed)) {
            TestNode full = other.startOn(new FakeDisk(new ManualClock()), "--appendonly", "yes")
                    .limitMemory(24 * MIB);
            TestClient user = full.connect();
            LargeKeys keys = new LargeKeys(seed, 1000);
            keys.fill(user);
            user.run("HEXPIRE hash 500 FIELDS 2 1 2", "SELECT 5");
            for (int round = 0; round < 8; round++) {
                fill(user.run("SELECT 5"));
                Map<String, Object> before = Dump.of(user);
                String removals = Stream.generate(keys::removal)
                        .limit(15)
                        .map(LargeKeys::inLua)
                        .collect(Collectors.joining());

                assertThat(user.callWords("EVAL", removals + "redis.call('SETRANGE', 'k', 9000000, 'v')", 0)
                                .toString())
                        .contains("OOM");
                assertThat(Dump.of(user)).isEqualTo(before);
                assertThat(user.callWords("EVAL", removals, 0)).isNull();
            }
            assertThat(full.engine().keyspace().memory().transientBytes()).isZero();
            Map<String, Object> after = Dump.of(user);
            full.limitMemory(48 * MIB);
            assertThat(Dump.of(full.connect())).isEqualTo(after);
        }
    }

    @Test
    void aScriptThatAddsTheReserveIsNeverCutShortHoweverFullTheServerIs() {
        TestClient user = node.limitMemory(220 * MIB).connect().run("RPUSH wait 1");
        String script = "redis.call('LPOP', 'wait'); for i = 1, 1670 do redis.call('RPUSH', 'out', ARGV[1]) end";
        Set<Object> outcomes = new HashSet<>();
        for (int n = 0; user.callWords("SETRANGE", "ballast" + n, 12 * MIB, "x") instanceof Long; n++) {
            user.callWords("EVAL", script, 0, BALLAST);
            outcomes.add(List.of(user.call("LLEN wait"), user.call("LLEN out")));
            user.run("DEL wait out", "RPUSH wait 1");
        }
        assertThat(outcomes).containsExactlyInAnyOrder(List.of(0L, 1670L), List.of(1L, 0L));
    }

    @Test
    void luasOwnMemoryIsPartOfTheShare() {
        client.run("RPUSH wait 1");
        client.expectError("EVAL \"redis.call('LPOP', 'wait'); return #string.rep('x', 30e6)\" 0", "OOM");
        client.expect("LLEN wait", 1).expect("EVAL \"return #string.rep('x', 3e6)\" 0", 3_000_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {300, 3000})
    void aCacheEvictsAtTheMachinesLimit(int fieldBytes) {
        client.run("CONFIG SET appendonly no maxmemory-policy allkeys-lru maxmemory 1gb");
        int sessions = 20_000_000 / fieldBytes / 2;
        for (int n = 0; n < sessions; n++) {
            // The sizes shift, so pages have to pass from one size class to another.
            String value = "v".repeat(fieldBytes + fieldBytes * n / sessions);
            assertThat(client.callWords("HSET", n, "a", value, "b", value)).isEqualTo(2L);
        }
        Memory memory = node.engine().keyspace().memory();
        assertThat(memory.pageBytes() + memory.heapBytes()).isLessThan(22 * MIB);
        assertThat(memory.usedBytes()).isGreaterThan(16 * MIB);
    }

    @Test
    void aWriteThatCouldNeverFitEvictsNothing() {
        client.run("CONFIG SET maxmemory-policy allkeys-lru", "SET a 1");
        assertThat(client.callWords("SET", "k", "v".repeat(5 * MIB)).toString()).contains("OOM");
        client.expect("DBSIZE", 1);
    }

    @Test
    void theProcessLimitIsASetting() {
        client.run("CONFIG SET maxmemory-process 8mb");
        assertThat(fill(client)).isBetween(400, 700);
        client.run("CONFIG SET maxmemory-process 0", "SET k v");
    }

    @Test
    void writesWaitWhileASnapshotHoldsTheLastOfTheMemory() {
        client.run("CONFIG SET appendonly no rdbcompression no", "SETRANGE bitmap 18000000 x");
        client.send("BGSAVE");
        node.poll(0);
        node.engine().turn();
        for (int at = 0; at < 18_000_000; at += 8000) {
            client.send("SETRANGE bitmap " + at + " y");
        }
        long peakBytes = 0;
        for (int turn = 0; turn < 5; turn++) {
            node.poll(0);
            node.engine().turn();
            peakBytes = Math.max(peakBytes, node.engine().keyspace().memory().pageBytes());
        }

        assertThat(peakBytes).isLessThan(24 * MIB);
        assertThat(client.replies()).hasSize(2251).noneMatch(Resp.Failure.class::isInstance);
        assertThat(client.info()).containsEntry("rdb_last_bgsave_status", "ok");
    }

    /** Returns how many keys it took. */
    private static int fill(TestClient writer) {
        int keys = 0;
        while (writer.callWords("SET", "b" + keys, BALLAST).equals("OK")) {
            keys++;
        }
        // What is refused leaves a gap of its own size.
        for (Object reply = 0L; reply instanceof Long; ) {
            reply = writer.callWords("APPEND", "gap", "g".repeat(20));
        }
        return keys;
    }
}
