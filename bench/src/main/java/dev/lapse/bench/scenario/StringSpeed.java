package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;

/** One command on random keys among a million locks. */
record StringSpeed(String title, List<String> command, int pipeline, double ratio, String appendOnly)
        implements Scenario {
    /** The load generator limits the plain rate too, so that may fall a tenth short. */
    private static final double PLAIN_RATE_SHARE = 0.9;

    @Override
    public Round prepare(Rig rig) throws IOException {
        Metric perCpu = new Metric(title + ", by server CPU", Unit.PER_CPU_SECOND, Target.ratio(ratio));
        Metric plain = new Metric(title + ", by the clock", Unit.PER_SECOND, Target.ratio(ratio * PLAIN_RATE_SHARE));
        int keys = rig.scaled(Locks.MILLION);
        Server server = Locks.fill(rig.start("--appendonly", appendOnly, "--auto-aof-rewrite-percentage", "0"), keys);
        RedisBenchmark load =
                new RedisBenchmark(command, rig.scaled(pipeline == 1 ? 200_000 : 2_000_000), pipeline, keys);
        return () -> {
            long logBytes = logBytes(server);
            Rates rates = load.run(server);
            server.expectKeys(keys);
            check(server.number("stats", "keyspace_misses") == 0, "a read missed");
            check(appendOnly.equals("no") || logBytes(server) - logBytes > load.requests(), "the log did not grow");
            return List.of(perCpu.is(rates.perCpuSecond()), plain.is(rates.perSecond()));
        };
    }

    private long logBytes(Server server) {
        return appendOnly.equals("no") ? 0 : server.number("persistence", "aof_current_size");
    }
}
