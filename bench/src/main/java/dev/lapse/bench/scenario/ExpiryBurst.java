package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Sample;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Loader;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Two million keys share one deadline: how long they take to go, and what a client feels meanwhile. */
final class ExpiryBurst implements ColdScenario {
    private static final Metric GONE =
            new Metric("Two million keys due at once, until gone", Unit.SECONDS, Target.ratio(0.2));
    private static final Metric WAIT = new Metric("DBSIZE meanwhile, p99", Unit.MILLISECONDS, Target.limit(2));
    private static final int PATIENCE_MILLIS = 60_000;

    @Override
    public List<Metric.Reading> measure(Rig rig) throws IOException {
        int keys = rig.scaled(2 * Locks.MILLION);
        // A machine too slow to load the keys before they are due tries again with more time.
        for (long leadMillis = 1000L + rig.scaled(3500); ; leadMillis *= 2) {
            try (Server server = rig.start()) {
                long deadline = System.currentTimeMillis() + leadMillis;
                Loader.load(server, keys, List.of("SET", Locks.KEY, Locks.OWNER, "PXAT", String.valueOf(deadline)));
                if (System.currentTimeMillis() < deadline) {
                    Time.sleepMillis(deadline - System.currentTimeMillis());
                    return watch(server, keys, deadline);
                }
            }
        }
    }

    private static List<Metric.Reading> watch(Server server, int keys, long deadline) {
        List<Double> waits = new ArrayList<>();
        do {
            check(System.currentTimeMillis() < deadline + PATIENCE_MILLIS, "the keys were still there after a minute");
            waits.add(Time.millisTaken(server.client()::dbSize));
            Time.sleepMillis(1);
        } while (server.number("stats", "expired_keys") < keys);
        double seconds = (System.currentTimeMillis() - deadline) / 1000.0;
        server.expectKeys(0);
        return List.of(GONE.is(seconds), WAIT.is(new Sample(waits).percentile(99)));
    }
}
