package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.List;

/** Pipelined SET on a primary that feeds a replica of its own kind. */
final class ReplicatedSpeed implements Scenario {
    private static final Metric PRIMARY =
            new Metric("SET with a replica attached, by the primary's CPU", Unit.PER_CPU_SECOND, Target.NONE);
    private static final Metric APPLIED =
            new Metric("SET with a replica attached, until it has them all", Unit.PER_SECOND, Target.NONE);

    @Override
    public Round prepare(Rig rig) throws IOException {
        int keys = rig.scaled(Locks.MILLION);
        Server primary = Locks.fill(rig.start(), keys);
        Server replica = rig.start();
        replica.follow(primary);
        // A replica that loaded a diskless snapshot is fed only once it has acknowledged that.
        primary.client().del("absent");
        check(primary.client().waitReplicas(1, 60_000) == 1, "the replica did not come online");
        RedisBenchmark load = new RedisBenchmark(Locks.SET, keys, Locks.PIPELINE, keys);
        return () -> {
            long startNanos = System.nanoTime();
            Rates rates = load.run(primary);
            long offset = primary.number("replication", "master_repl_offset");
            Checks.await("the replica to catch up", () -> replica.number("replication", "slave_repl_offset") >= offset);
            double seconds = Time.secondsSince(startNanos);
            replica.expectKeys(keys);
            check(primary.number("stats", "sync_full") == 1, "the replica was dropped and synced again");
            return List.of(PRIMARY.is(rates.perCpuSecond()), APPLIED.is(load.requests() / seconds));
        };
    }
}
