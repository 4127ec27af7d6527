package dev.lapse.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lapse.Lapse;
import dev.lapse.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.params.SetParams;

/** Real server processes on a real folder. {@code -Dlapse.killRounds=200} makes the kills a long run. */
class DurabilityTest {
    private static final int KILL_ROUNDS = Integer.getInteger("lapse.killRounds", 4);
    private static final int WINDOW_KEYS = 5000;
    private static final int BATCH_STEPS = 20;

    private final List<Process> processes = new ArrayList<>();

    @TempDir
    Path folder;

    private int port;

    @AfterEach
    void endProcesses() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    /** Step {@code n} writes key {@code n} and deletes the one a window before, so {@code done} tells all the keys. */
    @Test
    void killAtAnyMomentLosesNoAcknowledgedWriteAndRevivesNoKey() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        long acknowledged = 0;
        int killsDuringRewrites = 0;
        for (int round = 0; ; round++) {
            Process server = start("--auto-aof-rewrite-min-size", "1", "--auto-aof-rewrite-percentage", "1");
            try (Jedis client = connect()) {
                long done = client.incrBy("done", 0);
                assertThat(done).isGreaterThanOrEqualTo(acknowledged);
                assertHoldsExactly(done, client);
                if (round == KILL_ROUNDS) {
                    break;
                }
                writeBatch(done, client);
                CompletableFuture.delayedExecutor(random.nextInt(100, 700), TimeUnit.MILLISECONDS)
                        .execute(server::destroyForcibly);
                acknowledged = writeUntilKilled(done + BATCH_STEPS, client, random);
            }
            server.onExit().join();
            try (Stream<Path> files = Files.list(folder.resolve("appendonlydir"))) {
                killsDuringRewrites += files.count() > 3 ? 1 : 0;
            }
        }
        System.out.printf("%d kills, %d during rewrites, %d steps%n", KILL_ROUNDS, killsDuringRewrites, acknowledged);
    }

    @Test
    void replicaKilledDuringASyncRestartsWithAStateThatItsPrimaryHad() throws IOException {
        SplittableRandom random = new SplittableRandom(2);
        try (Lapse primary =
                        Lapse.builder().set("repl-diskless-sync-delay", "0").start();
                Jedis writer = new Jedis("127.0.0.1", primary.port(), 30_000)) {
            long written = 0;
            for (int round = 0; round < KILL_ROUNDS; round++) {
                Process replica = start();
                try (Jedis client = connect()) {
                    assertHoldsExactly(client.incrBy("done", 0), client);
                    client.replicaof("127.0.0.1", primary.port());
                }
                CompletableFuture.delayedExecutor(random.nextInt(1000), TimeUnit.MILLISECONDS)
                        .execute(replica::destroyForcibly);
                for (; replica.isAlive(); written += BATCH_STEPS) {
                    writeBatch(written, writer);
                }
            }
        }
    }

    private static long writeUntilKilled(long from, Jedis client, SplittableRandom random) {
        long acknowledged = from;
        try {
            while (true) {
                writeBatch(acknowledged, client);
                acknowledged += BATCH_STEPS;
                Pipeline chores = client.pipelined();
                chores.sendCommand(random.nextInt(20) == 0 ? Command.BGSAVE : Command.BGREWRITEAOF, new String[0]);
                chores.sync();
            }
        } catch (JedisConnectionException killed) {
            return acknowledged;
        }
    }

    private static void writeBatch(long done, Jedis client) {
        Pipeline batch = client.pipelined();
        for (long step = done + 1; step <= done + BATCH_STEPS; step++) {
            batch.sendCommand(Command.MULTI, new String[0]);
            batch.set("key:" + step, valueOf(step));
            batch.del("key:" + (step - WINDOW_KEYS));
            batch.incr("done");
            batch.set("lock:" + step, "1", new SetParams().px(1));
            batch.incr("lock:" + step);
            batch.sendCommand(Command.EXEC, new String[0]);
        }
        batch.sync();
    }

    private static String valueOf(long step) {
        return (step + ",").repeat(12);
    }

    private static void assertHoldsExactly(long done, Jedis client) {
        List<Long> steps = LongStream.rangeClosed(Math.max(1, done - WINDOW_KEYS + 1), done)
                .boxed()
                .toList();
        assertThat(client.dbSize()).isEqualTo(steps.size() + 1);
        if (done > 0) {
            assertThat(client.mget(steps.stream().map(step -> "key:" + step).toArray(String[]::new)))
                    .isEqualTo(steps.stream().map(DurabilityTest::valueOf).toList());
        }
    }

    @Test
    void secondServerIsRefusedAndSighupIsIgnoredAndSigtermSavesTheFirst() throws Exception {
        Process first = start("--appendonly", "no");
        try (Jedis client = connect()) {
            client.set("k", "v");
        }
        assertThat(new ProcessBuilder("sh", "-c", "kill -HUP " + first.pid())
                        .start()
                        .waitFor())
                .isZero();

        assertThat(launch().waitFor()).isOne();
        assertThat(output()).startsWith("lapse: Another server is using ").hasLineCount(1);

        first.destroy();
        assertThat(first.waitFor()).isZero();
        start();
        try (Jedis client = connect()) {
            assertThat(client.get("k")).isEqualTo("v");
        }
    }

    private Process start(String... directives) throws IOException {
        Process server = launch(directives);
        await("the server to answer")
                .atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(20))
                .failFast(() -> assertThat(server.isAlive()).as(output()).isTrue())
                .ignoreExceptions()
                .untilAsserted(() -> {
                    try (Jedis client = connect()) {
                        client.dbSize();
                    }
                });
        return server;
    }

    private Process launch(String... directives) throws IOException {
        port = Programs.freePort();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of("serve", "--port", String.valueOf(port), "--dir", folder.toString()));
        command.addAll(List.of(directives));
        Process server = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(port + ".log").toFile())
                .start();
        processes.add(server);
        return server;
    }

    private String output() throws IOException {
        return Files.readString(folder.resolve(port + ".log"));
    }

    private Jedis connect() {
        return new Jedis("127.0.0.1", port, 30_000);
    }
}
