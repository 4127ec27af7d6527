package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.List;

/** One key of three million jobs is saved, and then reaches a replica, while another client keeps asking. */
record LargeQueue(Jobs queue) implements ColdScenario {
    private static final Metric SAVING =
            new Metric("Longest wait while 3M jobs in one key are saved", Unit.MILLISECONDS, Target.limit(50));
    private static final Metric GROWTH = new Metric("Extra memory meanwhile", Unit.PERCENT, Target.limit(10));
    private static final Metric LOADING =
            new Metric("Longest wait on the replica that loads them", Unit.MILLISECONDS, Target.limit(50));

    @Override
    public List<Metric.Reading> measure(Rig rig) throws IOException {
        int jobs = rig.scaled(3 * Locks.MILLION);
        try (Server primary = queue.fill(rig.start(), jobs);
                Server replica = rig.start()) {
            long baseBytes = primary.residentBytes();
            long[] peakBytes = {baseBytes};
            double savingMillis = Math.max(
                    Time.millisTaken(primary.client()::bgsave),
                    longestWait(
                            primary,
                            "persistence",
                            "rdb_bgsave_in_progress",
                            "0",
                            () -> peakBytes[0] = Math.max(peakBytes[0], primary.residentBytes())));
            Checks.check("ok".equals(primary.info("persistence").get("rdb_last_bgsave_status")), "the save failed");

            replica.beginToFollow(primary);
            double loadingMillis = longestWait(replica, "replication", "master_link_status", "up", () -> {});
            queue.expect(replica, jobs);
            return List.of(
                    SAVING.is(savingMillis),
                    GROWTH.is(100.0 * (peakBytes[0] - baseBytes) / baseBytes),
                    LOADING.is(loadingMillis));
        }
    }

    /** Asks for a field of {@code INFO} until it has this value, and runs the probe a few times a second. */
    private static double longestWait(Server server, String section, String field, String wanted, Runnable probe) {
        double longestMillis = 0;
        for (int asked = 0; ; asked++) {
            long startNanos = System.nanoTime();
            boolean over = server.client().info(section).contains(field + ":" + wanted);
            longestMillis = Math.max(longestMillis, 1000 * Time.secondsSince(startNanos));
            if (over) {
                return longestMillis;
            }
            Checks.check(asked < 100_000, field + " never became " + wanted);
            if (asked % 100 == 0) {
                probe.run();
            }
            Time.sleepMillis(1);
        }
    }
}
