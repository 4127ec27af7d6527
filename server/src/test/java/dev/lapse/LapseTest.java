package dev.lapse;

import static dev.lapse.Clients.connect;
import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;
import redis.clients.jedis.params.SetParams;

class LapseTest {
    @TempDir
    Path folder;

    @Test
    void serversInOneJvmShareNeitherDataNorTime() {
        List<Lapse> servers =
                IntStream.range(0, 8).parallel().mapToObj(i -> Lapse.start()).toList();
        try {
            servers.forEach(server -> Clients.ask(
                    server,
                    client -> client.set(
                            "port", "" + server.port(), SetParams.setParams().px(60_000))));
            servers.get(0).advanceClock(Duration.ofMinutes(1));

            assertThat(Clients.get(servers.get(0), "port")).isNull();
            assertThat(servers.subList(1, 8))
                    .allMatch(server -> String.valueOf(server.port()).equals(Clients.get(server, "port")));
        } finally {
            servers.forEach(Lapse::close);
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void closingLeavesNoThreadDescriptorOrDirectMemory() throws Exception {
        // The JDK and Lua's loader each keep a descriptor from their first use.
        exercise(0);
        long descriptors = openDescriptors();
        long directBytes = directBytes();

        for (int round = 1; round <= 15; round++) {
            exercise(round);
        }
        assertThat(openDescriptors()).isLessThanOrEqualTo(descriptors);
        assertThat(directBytes()).isLessThanOrEqualTo(directBytes);
    }

    @Test
    void keepsFilesWhenGivenAFolder() {
        Lapse.Builder builder = Lapse.builder().set("dir", folder.toString()).set("appendonly", "yes");
        try (Lapse server = builder.start()) {
            Clients.ask(server, client -> client.set("kept", "yes"));
        }
        try (Lapse server = builder.start()) {
            assertThat(Clients.get(server, "kept")).isEqualTo("yes");
        }
    }

    @Test
    void aFailedStartNamesTheCause() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Lapse.builder().set("maxmemory", "plenty").start())
                .withMessageContaining("maxmemory");
        try (Lapse first = Lapse.start()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Lapse.builder().port(first.port()).start())
                    .withMessageContaining(String.valueOf(first.port()));
        }
    }

    @Test
    void shutdownStopsTheServerAndNotTheJvm() {
        try (Lapse server = Lapse.start();
                Jedis client = connect(server)) {
            client.shutdown();
            await().until(() -> !server.isRunning());
            assertThatIllegalStateException().isThrownBy(server::pauseExpiry).withMessageContaining("has stopped");
            assertThatIllegalStateException()
                    .isThrownBy(() -> server.advanceClock(Duration.ofSeconds(1)))
                    .withMessageContaining("has stopped");
        }
    }

    @Test
    void aBlockedClientsTimeoutFollowsTheClock() {
        try (Lapse server = Lapse.start();
                Jedis watcher = connect(server)) {
            CompletableFuture<List<String>> popped =
                    CompletableFuture.supplyAsync(() -> Clients.ask(server, client -> client.blpop(600, "jobs")));
            await().until(() -> watcher.info("clients").contains("blocked_clients:1"));

            server.advanceClock(Duration.ofMinutes(6));
            assertThat(watcher.info("clients")).contains("blocked_clients:1");
            server.advanceClock(Duration.ofMinutes(4));
            assertThat(watcher.info("clients")).contains("blocked_clients:0");
            assertThat(popped.join()).isNull();
        }
    }

    @Test
    void aPauseFollowsTheClockAndThenKeysExpire() {
        try (Lapse server = Lapse.start();
                Jedis client = connect(server)) {
            client.set("lock", "owner", SetParams.setParams().px(30_000));
            client.clientPause(600_000, ClientPauseMode.WRITE);

            server.advanceClock(Duration.ofMinutes(1));
            assertThat(client.info("expiry")).contains("ghost_keys:1");
            server.advanceClock(Duration.ofMinutes(9));
            assertThat(client.info("expiry")).contains("ghost_keys:0");
        }
    }

    @Test
    void refusesToMoveTheClockBackOrOutOfRange() {
        try (Lapse server = Lapse.start()) {
            for (Duration time : List.of(Duration.ofSeconds(-1), Duration.ofDays(400_000))) {
                assertThatIllegalArgumentException().isThrownBy(() -> server.advanceClock(time));
            }
        }
    }

    @Test
    void theApiNamesNoInternalType() {
        Stream<Method> methods = Stream.of(Lapse.class, Lapse.Builder.class, LapseGroup.class)
                .flatMap(type -> Stream.of(type.getMethods()));
        assertThat(methods.map(Method::toGenericString))
                .noneMatch(signature -> signature.matches(".*(io\\.netty|dev\\.lapse\\.(?!Lapse)).*"));
    }

    /** On a thread of its own, since the JDK keeps the buffers of a client's sockets until their thread ends. */
    private void exercise(int round) throws Exception {
        FutureTask<Void> use = new FutureTask<>(() -> startUseAndClose(round), null);
        ThreadGroup offspring = new ThreadGroup("round " + round);
        Thread thread = new Thread(offspring, use);
        thread.start();
        thread.join();
        use.get();
        assertThat(Thread.getAllStackTraces().keySet()).noneMatch(left -> offspring.equals(left.getThreadGroup()));
    }

    private void startUseAndClose(int round) {
        Lapse.Builder durable = Lapse.builder().set("dir", folder.toString()).set("appendonly", "yes");
        try (LapseGroup group = Lapse.builder().startGroup(1);
                Lapse server = durable.start();
                Jedis client = connect(group.primary())) {
            client.set("large", "x".repeat(300_000));
            assertThat(client.eval("return #redis.call('get', 'large')")).isEqualTo(300_000L);
            Clients.ask(server, other -> other.set("round", "" + round));
            group.promote(group.replica());
        }
    }

    private static long openDescriptors() {
        return ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                .getOpenFileDescriptorCount();
    }

    private static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }
}
