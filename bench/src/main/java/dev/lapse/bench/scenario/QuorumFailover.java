package dev.lapse.bench.scenario;

import com.google.common.util.concurrent.Futures;
import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.Laps;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Time;
import dev.lapse.bench.rig.Trio;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** The primary is killed, and both survivors are asked to write until one has. */
final class QuorumFailover implements BesideEtcd {
    private static final Metric OUTAGE =
            new Metric("From killing the primary to the next write", Unit.SECONDS, Target.limit(2), ETCD);
    private static final int WORK_MILLIS = 5000;

    @Override
    public Round prepare(Rig rig, Trio trio) {
        return () -> {
            trio.cycleLocks(trio.awaitPrimary(), 1, new Laps(rig.scaled(WORK_MILLIS)));
            int primary = trio.awaitPrimary();
            long startNanos = System.nanoTime();
            trio.kill(primary);
            awaitWrite(trio, primary);
            double seconds = Time.secondsSince(startNanos);
            trio.restart(primary);
            trio.awaitPrimary();
            return List.of(OUTAGE.is(seconds));
        };
    }

    /** No offer waits for the last, since etcd keeps silent about one that it has passed on to a dead leader. */
    private static void awaitWrite(Trio trio, int dead) {
        List<Future<Boolean>> offers = new ArrayList<>();
        Checks.await("a write", () -> {
            offers.add(trio.offerWrite((dead + 1 + offers.size() % 2) % Trio.SIZE));
            return offers.stream().anyMatch(offer -> offer.isDone() && Futures.getUnchecked(offer));
        });
    }

    /** Each round begins with work, and ends with a member that has only just started. */
    @Override
    public boolean warmsUp() {
        return false;
    }
}
