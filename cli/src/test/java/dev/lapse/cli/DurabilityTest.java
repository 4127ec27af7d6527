package dev.lapse.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Jvm;
import dev.lapse.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

    private final List<ServerProcess> servers = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void endProcesses() {
        servers.forEach(ServerProcess::close);
    }

    /** Step {@code n} writes key {@code n} and deletes the one a window before, so {@code done} tells all the keys. */
    @Test
    void killAtAnyMomentLosesNoAcknowledgedWriteAndRevivesNoKey() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        long acknowledged = 0;
        int killsDuringRewrites = 0;
        for (int round = 0; ; round++) {
            ServerProcess server = start("--auto-aof-rewrite-min-size", "1", "--auto-aof-rewrite-percentage", "1");
            try (Jedis client = connect(server)) {
                long done = client.incrBy("done", 0);
                assertThat(done).isGreaterThanOrEqualTo(acknowledged);
                assertHoldsExactly(done, client);
                if (round == KILL_ROUNDS) {
                    break;
                }
                writeBatch(done, client);
                CompletableFuture.delayedExecutor(random.nextInt(100, 700), TimeUnit.MILLISECONDS)
                        .execute(server.process()::destroyForcibly);
                acknowledged = writeUntilKilled(done + BATCH_STEPS, client, random);
            }
            server.process().onExit().join();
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
                ServerProcess replica = start();
                try (Jedis client = connect(replica)) {
                    assertHoldsExactly(client.incrBy("done", 0), client);
                    client.replicaof("127.0.0.1", primary.port());
                }
                CompletableFuture.delayedExecutor(random.nextInt(1000), TimeUnit.MILLISECONDS)
                        .execute(replica.process()::destroyForcibly);
                for (; replica.process().isAlive(); written += BATCH_STEPS) {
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
        ServerProcess first = start("--appendonly", "no");
        try (Jedis client = connect(first)) {
            client.set("k", "v");
        }
        Programs.run(folder, "", "sh", "-c", "kill -HUP " + first.process().pid());

        ServerProcess second = launch();
        assertThat(second.process().waitFor()).isOne();
        assertThat(second.output())
                .startsWith("lapse: Another server is using ")
                .hasLineCount(1);

        first.process().destroy();
        assertThat(first.process().waitFor()).isZero();
        try (Jedis client = connect(start())) {
            assertThat(client.get("k")).isEqualTo("v");
        }
    }

    private ServerProcess start(String... directives) throws IOException {
        ServerProcess server = launch(directives);
        server.awaitReady();
        return server;
    }

    private ServerProcess launch(String... directives) throws IOException {
        ServerProcess server = new ServerProcess(Jvm.quick(), folder, directives);
        servers.add(server);
        return server;
    }

    private static Jedis connect(ServerProcess server) {
        return new Jedis("127.0.0.1", server.port(), 30_000);
    }
}
