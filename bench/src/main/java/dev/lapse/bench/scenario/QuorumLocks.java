package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Laps;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Trio;
import java.util.List;

/** Callers each take a lock and release it, over and over, and wait for every reply. */
record QuorumLocks(int callers) implements BesideEtcd {
    private static final Metric RATE =
            new Metric("Locks taken and released, 50 callers", Unit.PER_SECOND, Target.ratio(3), ETCD);
    private static final Metric TIME =
            new Metric("A lock taken and released, one caller, median", Unit.MILLISECONDS, Target.ratio(2), ETCD);
    private static final int ROUND_MILLIS = 5000;

    @Override
    public Round prepare(Rig rig, Trio trio) {
        return () -> {
            int primary = trio.awaitPrimary();
            Laps laps = new Laps(rig.scaled(ROUND_MILLIS));
            trio.cycleLocks(primary, callers, laps);
            return List.of(callers == 1 ? TIME.is(laps.medianMillis()) : RATE.is(laps.perSecond()));
        };
    }
}
