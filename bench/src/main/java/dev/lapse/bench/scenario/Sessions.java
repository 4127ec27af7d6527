package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Loader;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Template;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** 300,000 hashes of 3 KB are written, deleted and written again, and then flushed. */
final class Sessions implements ColdScenario {
    private static final Metric FULL = new Metric("Memory, 300,000 sessions of 3 KB", Unit.MEGABYTES, Target.ratio(1));
    private static final Metric FLUSHED = new Metric("Memory 3 s after FLUSHALL", Unit.MEGABYTES, Target.limit(200));

    /** Ten fields of 300 bytes. */
    static List<String> write() {
        List<String> command = new ArrayList<>(List.of("HSET", "session:" + Template.NUMBER));
        for (int field = 0; field < 10; field++) {
            Collections.addAll(command, "attr" + field, "v".repeat(300));
        }
        return command;
    }

    @Override
    public boolean needsRepeats() {
        return false;
    }

    @Override
    public List<Metric.Reading> measure(Rig rig) throws IOException {
        int sessions = rig.scaled(300_000);
        try (Server server = rig.start()) {
            for (int round = 0; round < 2; round++) {
                Loader.load(server, sessions, List.of("DEL", "session:" + Template.NUMBER));
                Loader.load(server, sessions, write());
                Loader.load(server, sessions, List.of("EXPIRE", "session:" + Template.NUMBER, "1800"));
            }
            server.expectKeys(sessions);
            double fullBytes = (double) server.residentBytes();
            server.client().flushAll();
            Time.sleepMillis(rig.scaled(3000));
            return List.of(FULL.is(fullBytes / 1e6), FLUSHED.is((double) server.residentBytes() / 1e6));
        }
    }
}
