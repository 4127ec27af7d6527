package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.params.SetParams;

/** New keys at a fixed rate, with the TTLs of cluster 4 of Twitter's cache traces and time a hundred times faster. */
final class TtlMix implements Scenario {
    private static final Metric SPEED =
            new Metric("Cache-like TTLs, writes with their expiry", Unit.PER_CPU_SECOND, Target.NONE);
    private static final Metric GHOSTS =
            new Metric("Cache-like TTLs, dead keys still stored", Unit.PERCENT, Target.NONE);
    private static final List<Share> MIX = List.of(
            new Share(60, 39),
            new Share(300, 24),
            new Share(3600, 13),
            new Share(600, 12),
            new Share(14_400, 9),
            new Share(86_400, 3));
    private static final int SPEED_UP = 100;
    private static final int BATCH = 1_000;
    private static final int BATCH_MILLIS = 5;

    private record Share(int ttlSeconds, int percent) {}

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server = rig.start();
        int batches = rig.scaled(800);
        long[] ttlsMillis = MIX.stream()
                .flatMap(share -> Collections.nCopies(share.percent(), share.ttlSeconds()).stream())
                .mapToLong(seconds -> rig.scaled(seconds * 1000 / SPEED_UP))
                .toArray();
        return () -> {
            long expiredBefore = server.number("stats", "expired_keys");
            double cpuBefore = server.cpuSeconds();
            long[] deadlines = write(server, batches, ttlsMillis);
            long now = System.currentTimeMillis();
            long removed = server.number("stats", "expired_keys") - expiredBefore;
            double cpuSeconds = server.cpuSeconds() - cpuBefore;
            long counted = server.client().dbSize();
            check(
                    counted >= deadlines.length - dead(deadlines, System.currentTimeMillis() + 1),
                    "live keys are missing");
            // Or this server would go on expiring keys during the rounds of the others.
            server.empty();
            long dead = dead(deadlines, now);
            return List.of(
                    SPEED.is(deadlines.length / cpuSeconds), GHOSTS.is(100.0 * Math.max(0, dead - removed) / dead));
        };
    }

    private static long[] write(Server server, int batches, long[] ttlsMillis) {
        SplittableRandom random = new SplittableRandom(1);
        long[] deadlines = new long[batches * BATCH];
        long startMillis = System.currentTimeMillis();
        for (int batch = 0; batch < batches; batch++) {
            Time.sleepMillis(startMillis + (long) batch * BATCH_MILLIS - System.currentTimeMillis());
            try (Pipeline pipeline = server.client().pipelined()) {
                for (int key = batch * BATCH; key < (batch + 1) * BATCH; key++) {
                    deadlines[key] = System.currentTimeMillis() + ttlsMillis[random.nextInt(ttlsMillis.length)];
                    pipeline.set(
                            Locks.PREFIX + key,
                            Locks.OWNER,
                            SetParams.setParams().pxAt(deadlines[key]));
                }
                check(pipeline.syncAndReturnAll().stream().allMatch("OK"::equals), "a SET failed");
            }
        }
        return deadlines;
    }

    private static long dead(long[] deadlines, long nowMillis) {
        return Arrays.stream(deadlines).filter(deadline -> deadline < nowMillis).count();
    }
}
