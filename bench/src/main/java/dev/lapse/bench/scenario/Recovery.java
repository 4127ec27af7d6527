package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.List;

/** Five million locks reach a new replica, and come back from a snapshot after their server is killed. */
final class Recovery implements Scenario {
    private static final Metric SYNC = new Metric("Full sync of five million keys", Unit.SECONDS, Target.ratio(1));
    private static final Metric RESTART =
            new Metric("Restart from a snapshot of five million keys", Unit.SECONDS, Target.ratio(1));

    @Override
    public Round prepare(Rig rig) throws IOException {
        int keys = rig.scaled(5 * Locks.MILLION);
        Server first = Locks.fill(rig.start(), keys);
        first.client().save();
        return new Round() {
            private Server primary = first;

            @Override
            public List<Metric.Reading> run() throws IOException {
                primary = primary.restart();
                primary.expectKeys(keys);
                try (Server replica = rig.start()) {
                    double syncMillis = Time.millisTaken(() -> replica.follow(primary));
                    replica.expectKeys(keys);
                    return List.of(SYNC.is(syncMillis / 1000), RESTART.is(primary.startSeconds()));
                }
            }
        };
    }

    @Override
    public boolean warmsUp() {
        return false;
    }
}
