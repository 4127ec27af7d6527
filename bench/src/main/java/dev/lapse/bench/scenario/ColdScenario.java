package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.rig.Rig;
import java.io.IOException;
import java.util.List;

/** A scenario that starts a new server for every round, since what an earlier round left behind would flatter it. */
interface ColdScenario extends Scenario {
    List<Metric.Reading> measure(Rig rig) throws IOException;

    @Override
    default Round prepare(Rig rig) {
        return () -> measure(rig);
    }

    @Override
    default boolean warmsUp() {
        return false;
    }
}
