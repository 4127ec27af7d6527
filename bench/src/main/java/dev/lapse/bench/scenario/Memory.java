package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.List;

/** The whole process, holding ten million locks. */
final class Memory implements ColdScenario {
    private static final Metric PER_KEY =
            new Metric("Whole-process memory a key, ten million locks", Unit.BYTES, Target.ratio(0.8));

    @Override
    public boolean needsRepeats() {
        return false;
    }

    @Override
    public List<Metric.Reading> measure(Rig rig) throws IOException {
        int keys = rig.scaled(10 * Locks.MILLION);
        try (Server server = Locks.fill(rig.start(), keys)) {
            Time.sleepMillis(rig.scaled(1000));
            return List.of(PER_KEY.is((double) server.residentBytes() / keys));
        }
    }
}
