package dev.lapse.cli;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Jvm;
import dev.lapse.testing.Resp;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A primary with its log and a replica, under 1,000 connections at a fixed rate. {@code -Dlapse.soakSeconds=900} runs it
 * at length. The sizes of values shift through a cycle, and memory in the last cycle is held against the second.
 */
class SoakTest {
    private static final int SECONDS = Integer.getInteger("lapse.soakSeconds", 4);
    private static final int CONNECTIONS = 1000;
    private static final int TICKS_PER_SECOND = 50;
    private static final int REQUESTS_PER_TICK = 40;
    private static final int CYCLES = 5;
    private static final int[] USUAL_VALUE_BYTES = {16, 300, 4000, 60};
    private static final int TICKS_PER_PHASE = SECONDS * TICKS_PER_SECOND / CYCLES / USUAL_VALUE_BYTES.length;

    /** Few enough for each phase to overwrite nearly all of them. */
    private static final int KEYS = Math.min(10_000, TICKS_PER_PHASE * REQUESTS_PER_TICK / 10);

    private static final long MIB = 1 << 20;
    private static final Path ROOT = Path.of(Files.isDirectory(Path.of("packaging")) ? "." : "..");
    private static final Jvm JVM = Jvm.with("@" + ROOT.resolve("packaging/jvm.options"));

    /** The most that a server held during a cycle. */
    private record Peak(long usedBytes, long residentBytes) {
        Peak raisedBy(SocketClient server) throws IOException {
            return new Peak(
                    Math.max(usedBytes, server.info("used_memory")),
                    Math.max(residentBytes, server.info("used_memory_rss")));
        }

        @Override
        public String toString() {
            return usedBytes / MIB + " MiB used, " + residentBytes / MIB + " MiB resident";
        }
    }

    private final Random random = new Random(1);
    private final Map<String, String> strings = new HashMap<>();
    private final List<SocketClient> clients = new ArrayList<>();
    private final List<ServerProcess> servers = new ArrayList<>();
    private long requests;

    @TempDir
    Path folder;

    @AfterEach
    void stopAll() {
        clients.forEach(SocketClient::close);
        servers.forEach(ServerProcess::close);
    }

    @Test
    void memoryStaysFlatAndTheDataStaysEqual() throws Exception {
        ServerProcess primary = start("primary", "--repl-diskless-sync-delay", "0");
        ServerProcess replica = start("replica", "--replicaof", "127.0.0.1", String.valueOf(primary.port()));
        try (SocketClient first = primary.connect();
                SocketClient second = replica.connect()) {
            await().until(() -> second.info().get("master_link_status").equals("up"));
            while (clients.size() < CONNECTIONS) {
                clients.add(new SocketClient(primary.port()));
            }
            List<List<Peak>> peaks = new ArrayList<>();
            for (int cycle = 1; cycle <= CYCLES; cycle++) {
                peaks.add(runCycle(first, second));
                System.out.printf("cycle %d, primary and replica: %s%n", cycle, peaks.get(cycle - 1));
            }
            System.out.printf("%d requests, %d log rewrites%n", requests, first.info("aof_rewrites"));

            assertFlat(peaks.get(1).get(0), peaks.get(CYCLES - 1).get(0));
            assertFlat(peaks.get(1).get(1), peaks.get(CYCLES - 1).get(1));
            assertThat(first.info("aof_rewrites")).isPositive();
            assertThat(first.info("sync_full")).isOne();
            assertThat(primary.output() + replica.output()).doesNotContain(" ERROR ", "Closing client");
            assertEqualData(primary, first, second);
        }
    }

    private ServerProcess start(String name, String... directives) throws IOException {
        List<String> all = new ArrayList<>(List.of(directives));
        all.addAll(List.of("--auto-aof-rewrite-min-size", Math.max(1, SECONDS / 30) + "mb"));
        servers.add(new ServerProcess(JVM, folder.resolve(name), all.toArray(String[]::new)));
        return servers.get(servers.size() - 1);
    }

    private List<Peak> runCycle(SocketClient primary, SocketClient replica) throws IOException {
        List<Peak> peaks = List.of(new Peak(0, 0), new Peak(0, 0));
        for (int usualBytes : USUAL_VALUE_BYTES) {
            long startNanos = System.nanoTime();
            for (int tick = 1; tick <= TICKS_PER_PHASE; tick++) {
                runTick(usualBytes);
                if (tick % TICKS_PER_SECOND == 0 || tick == TICKS_PER_PHASE) {
                    peaks = List.of(peaks.get(0).raisedBy(primary), peaks.get(1).raisedBy(replica));
                }
                LockSupport.parkNanos(startNanos + tick * 1_000_000_000L / TICKS_PER_SECOND - System.nanoTime());
            }
        }
        return peaks;
    }

    /** The requests of a tick are in flight together, each on its own connection and for its own key. */
    private void runTick(int usualBytes) throws IOException {
        Map<SocketClient, Object[]> sent = new HashMap<>();
        int firstKey = random.nextInt(KEYS);
        for (int i = 0; i < REQUESTS_PER_TICK; i++) {
            Object[] request = nextRequest((firstKey + i) % KEYS, usualBytes);
            sent.put(clients.get((int) (requests++ % CONNECTIONS)).send(request), request);
        }
        for (Map.Entry<SocketClient, Object[]> exchange : sent.entrySet()) {
            Object reply = exchange.getKey().read();
            Object[] request = exchange.getValue();
            assertThat(reply instanceof Resp.Failure)
                    .as("%s gave %s", request[0], reply)
                    .isFalse();
            if (request[0].equals("GET")) {
                assertThat(reply).isEqualTo(strings.get((String) request[1]));
            }
        }
    }

    private Object[] nextRequest(int key, int usualBytes) {
        int length = random.nextInt(50) == 0 ? 10 * usualBytes : 1 + random.nextInt(2 * usualBytes);
        String value = (requests + "-".repeat(length)).substring(0, length);
        String string = "string:" + key;
        int group = key % 100;
        int element = key / 100;
        int millis = 1 + random.nextInt(1000);
        return switch (random.nextInt(16)) {
            case 0, 1, 2, 3, 4 -> {
                strings.put(string, value);
                yield new Object[] {"SET", string, value};
            }
            case 5 -> {
                strings.remove(string);
                yield new Object[] {"DEL", string};
            }
            case 6, 7 -> new Object[] {"SET", "brief:" + requests, value, "PX", millis};
            case 8 -> new Object[] {"HSET", "hash:" + group, element, value};
            case 9 -> new Object[] {"HPEXPIRE", "hash:" + group, millis, "FIELDS", 1, element};
            case 10 -> new Object[] {"ZADD", "zset:" + group, millis, element};
            case 11 -> new Object[] {"XADD", "stream:" + group, "MAXLEN", 20, "*", "f", value};
            default -> new Object[] {"GET", string};
        };
    }

    /** The allowance is for the compiler and the buffers, which a short run is still warming up. */
    private static void assertFlat(Peak early, Peak late) {
        assertThat(late.usedBytes()).isLessThan(early.usedBytes() * 11 / 10 + 8 * MIB);
        assertThat(late.residentBytes()).isLessThan(early.residentBytes() * 11 / 10 + 48 * MIB);
    }

    private void assertEqualData(ServerProcess primary, SocketClient first, SocketClient second) throws Exception {
        // By then the last deadline has passed.
        long quietFrom = System.currentTimeMillis() + 1000;
        await().until(() -> System.currentTimeMillis() > quietFrom);
        first.call("SET", "end", "reached");
        assertThat(first.call("WAIT", 1, 0)).isEqualTo(1L);
        Map<String, Object> data = contentsOf(first);
        assertThat(data).containsAllEntriesOf(strings);
        assertThat(contentsOf(second).equals(data))
                .as("the replica's data is equal")
                .isTrue();

        primary.close();
        try (SocketClient restarted = start("primary").connect()) {
            assertThat(contentsOf(restarted).equals(data))
                    .as("the log's data is equal")
                    .isTrue();
        }
        System.out.printf("%d keys are equal on the primary, on the replica and in the log%n", data.size());
    }

    private static Map<String, Object> contentsOf(SocketClient server) throws IOException {
        server.call("HELLO", 3);
        Map<String, Object> contents = new TreeMap<>();
        for (Object key : (List<?>) server.call("KEYS", "*")) {
            contents.put(
                    (String) key,
                    switch ((String) server.call("TYPE", key)) {
                        case "hash" -> server.call("HGETALL", key);
                        case "zset" -> server.call("ZRANGE", key, 0, -1, "WITHSCORES");
                        case "stream" -> server.call("XRANGE", key, "-", "+");
                        default -> server.call("GET", key);
                    });
        }
        return contents;
    }
}
