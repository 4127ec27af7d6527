package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;

/** New sessions go into a cache that is full, so that each evicts another. */
final class FullCache implements Scenario {
    private static final Metric SPEED =
            new Metric("Sessions of 3 KB into a full cache, pipeline 32", Unit.PER_CPU_SECOND, Target.ratio(1));

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server =
                rig.start("--maxmemory", String.valueOf(rig.scaled(256 << 20)), "--maxmemory-policy", "allkeys-lru");
        RedisBenchmark load =
                new RedisBenchmark(Sessions.write(), rig.scaled(200_000), Locks.PIPELINE, Integer.MAX_VALUE);
        load.run(server);
        return () -> {
            long evicted = server.number("stats", "evicted_keys");
            Rates rates = load.run(server);
            Checks.check(
                    server.number("stats", "evicted_keys") - evicted > load.requests() / 2,
                    "too few keys were evicted");
            return List.of(SPEED.is(rates.perCpuSecond()));
        };
    }
}
