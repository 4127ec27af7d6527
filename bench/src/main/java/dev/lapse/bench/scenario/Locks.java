package dev.lapse.bench.scenario;

import dev.lapse.bench.rig.Loader;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Template;
import java.io.IOException;
import java.util.List;

/** The data of most rows: 16-byte keys with 17-byte values, which outlive the run. */
final class Locks {
    static final int MILLION = 1_000_000;
    static final int PIPELINE = 32;
    static final String PREFIX = "job:";
    static final String KEY = PREFIX + Template.NUMBER;
    static final String OWNER = "worker-0123456789";
    static final List<String> SET = List.of("SET", KEY, OWNER, "EX", "3600");
    static final List<String> GET = List.of("GET", KEY);

    private Locks() {}

    static Server fill(Server server, int count) throws IOException {
        Loader.load(server, count, SET);
        server.expectKeys(count);
        return server;
    }
}
