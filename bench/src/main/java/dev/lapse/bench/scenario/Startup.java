package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.List;

/** An empty server with its default settings: how soon it answers, and what it costs while nobody calls. */
final class Startup implements ColdScenario {
    private static final Metric FIRST_REPLY = new Metric("Start to first reply", Unit.SECONDS, Target.limit(0.7));
    private static final Metric MEMORY = new Metric("Idle memory", Unit.MEGABYTES, Target.limit(100));
    private static final Metric CPU = new Metric("Idle CPU", Unit.PERCENT, Target.limit(1));

    @Override
    public List<Metric.Reading> measure(Rig rig) throws IOException {
        try (Server server = rig.startWithDefaults()) {
            Time.sleepMillis(rig.scaled(1000));
            double cpuBefore = server.cpuSeconds();
            double idleMillis = Time.millisTaken(() -> Time.sleepMillis(rig.scaled(4000)));
            double share = (server.cpuSeconds() - cpuBefore) * 1000 / idleMillis;
            long bytes = server.residentBytes();
            server.expectKeys(0);
            return List.of(FIRST_REPLY.is(server.startSeconds()), MEMORY.is(bytes / 1e6), CPU.is(100 * share));
        }
    }
}
