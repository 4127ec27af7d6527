package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Shards;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import redis.clients.jedis.RedisClusterClient;

/** Half of the slots, with a million of two million locks, move to another shard while two clients write. */
final class ClusterMove implements ColdScenario {
    private static final Metric TIME =
            new Metric("Moving a million locks to another shard", Unit.SECONDS, Target.ratio(0.2));
    private static final Metric STAYING =
            new Metric("Longest wait meanwhile, for a key that stays", Unit.MILLISECONDS, Target.limit(50));
    private static final Metric MOVING =
            new Metric("Longest wait meanwhile, for a key that moves", Unit.MILLISECONDS, Target.NONE);
    private static final int HALF_OF_THE_SLOTS = 8192;

    /** Lapse merges the keys after it has begun to serve them. */
    private static final int AFTERMATH_MILLIS = 3000;

    @Override
    public List<Metric.Reading> measure(Rig rig) throws IOException {
        int keys = rig.scaled(2 * Locks.MILLION);
        try (Shards shards = new Shards(rig, 2);
                RedisClusterClient client = shards.connect()) {
            Locks.fill(shards.server(0), keys);
            AtomicBoolean running = new AtomicBoolean(true);
            CompletableFuture<Double> staying = probe(client, "{foo}", running);
            CompletableFuture<Double> moving = probe(client, "{bar}", running);
            long startNanos = System.nanoTime();
            shards.moveLowest(HALF_OF_THE_SLOTS);
            double seconds = Time.secondsSince(startNanos);
            Time.sleepMillis(rig.scaled(AFTERMATH_MILLIS));
            running.set(false);
            List<Metric.Reading> readings =
                    List.of(TIME.is(seconds), STAYING.is(staying.join()), MOVING.is(moving.join()));
            long moved = shards.server(1).client().dbSize();
            check(moved > 0.45 * keys, "only " + moved + " keys have moved");
            shards.server(0).expectKeys(keys + 2 - moved);
            return readings;
        }
    }

    private static CompletableFuture<Double> probe(RedisClusterClient client, String key, AtomicBoolean running) {
        client.set(key, Locks.OWNER);
        return CompletableFuture.supplyAsync(
                () -> {
                    double longestMillis = 0;
                    while (running.get()) {
                        longestMillis = Math.max(longestMillis, Time.millisTaken(() -> client.set(key, Locks.OWNER)));
                        Time.sleepMillis(5);
                    }
                    return longestMillis;
                },
                task -> new Thread(task, "probe").start());
    }
}
