package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Threads take and release locks of their own through Redisson itself, with its default settings. */
final class RedissonLocks implements Scenario {
    private static final Metric SPEED =
            new Metric("Redisson lock and unlock, 16 threads", Unit.PER_CPU_SECOND, Target.ratio(1.1));
    private static final int THREADS = 16;

    /** Requests come one at a time, so it takes this long for a JVM's compiler to have seen enough of them. */
    @Override
    public int warmUpSeconds() {
        return 15;
    }

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server = rig.start();
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + Server.HOST + ":" + server.port());
        int cycles = rig.scaled(1500);
        return () -> {
            server.empty();
            RedissonClient redisson = Redisson.create(config);
            try {
                long commandsBefore = server.number("stats", "total_commands_processed");
                Rates rates = Rates.of(server, THREADS * cycles, () -> cycleOnThreads(redisson, cycles));
                long commands = server.number("stats", "total_commands_processed") - commandsBefore;
                check(commands >= 2L * THREADS * cycles, "the server ran only " + commands + " commands");
                check(server.client().keys(Locks.PREFIX + "*").isEmpty(), "a lock is still held");
                return List.of(SPEED.is(rates.perCpuSecond()));
            } finally {
                redisson.shutdown();
            }
        };
    }

    private static void cycleOnThreads(RedissonClient redisson, int cycles) {
        IntStream.range(0, THREADS)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> cycle(redisson, thread * cycles, cycles), task -> new Thread(task, "locker").start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @SuppressWarnings("LockNotBeforeTry") // Nothing runs under the lock.
    private static void cycle(RedissonClient redisson, int firstJob, int cycles) {
        for (int job = firstJob; job < firstJob + cycles; job++) {
            RLock lock = redisson.getLock(Locks.PREFIX + job);
            lock.lock();
            // It throws unless the server finds that this thread holds the lock.
            lock.unlock();
        }
    }
}
