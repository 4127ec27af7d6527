package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** BGSAVE of three million locks while a million of them are overwritten at full speed. */
final class Snapshot implements ColdScenario {
    private static final Metric GROWTH =
            new Metric("Extra memory during a snapshot under writes", Unit.PERCENT, Target.limit(10));
    private static final Metric WAIT = new Metric("Longest wait during that snapshot", Unit.MILLISECONDS, Target.NONE);

    @Override
    public List<Metric.Reading> measure(Rig rig) throws IOException {
        int keys = rig.scaled(3 * Locks.MILLION);
        int written = rig.scaled(Locks.MILLION);
        try (Server server = Locks.fill(rig.start(), keys)) {
            new RedisBenchmark(Locks.SET, written, Locks.PIPELINE, written).run(server);
            long commands = server.number("stats", "total_commands_processed");
            Process writers =
                    new RedisBenchmark(Locks.SET, Integer.MAX_VALUE / 2, Locks.PIPELINE, written).start(server);
            Checks.await(
                    "the writers", () -> server.number("stats", "total_commands_processed") > commands + written / 10);
            List<Metric.Reading> readings = save(server);
            check(writers.isAlive(), "the writers stopped early");
            Rig.kill(writers);
            check(Files.size(server.file("dump.rdb")) > 10L * keys, "the snapshot is too small to be whole");
            return readings;
        }
    }

    private static List<Metric.Reading> save(Server server) {
        long baseBytes = server.residentBytes();
        long peakBytes = baseBytes;
        double waitMillis = Time.millisTaken(server.client()::bgsave);
        do {
            peakBytes = Math.max(peakBytes, server.residentBytes());
            for (int probe = 0; probe < 10; probe++) {
                waitMillis = Math.max(
                        waitMillis, Time.millisTaken(() -> server.client().set("probe", Locks.OWNER)));
            }
        } while (server.number("persistence", "rdb_bgsave_in_progress") == 1);
        return List.of(GROWTH.is(100.0 * (peakBytes - baseBytes) / baseBytes), WAIT.is(waitMillis));
    }
}
