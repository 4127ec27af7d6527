package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;

/** Scripts that call no command, and so measure the interpreter alone. */
final class ComputingScripts implements Scenario {
    private static final Metric ARITHMETIC =
            new Metric("A script's loop of arithmetic", Unit.PER_CPU_SECOND, Target.NONE);
    private static final Metric JSON =
            new Metric("A script that decodes and encodes a job", Unit.PER_CPU_SECOND, Target.NONE);
    private static final String SUM = "local sum = 0 for i = 1, 1000 do sum = sum + i % 7 * 2 end return sum";
    private static final String RETRY = """
            local job = cjson.decode('{"id":"42","name":"mail","attempts":1,"data":{"to":[1,2,3],"urgent":true}}')
            job.attempts = job.attempts + 1
            return #cjson.encode(job)
            """;

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server = rig.start();
        RedisBenchmark sums = load(server, SUM, 6006, rig.scaled(20_000));
        RedisBenchmark retries = load(server, RETRY, 74, rig.scaled(150_000));
        return () -> List.of(
                ARITHMETIC.is(sums.run(server).perCpuSecond()),
                JSON.is(retries.run(server).perCpuSecond()));
    }

    private static RedisBenchmark load(Server server, String script, long result, int requests) {
        String digest = server.client().scriptLoad(script);
        check(server.client().evalsha(digest).equals(result), "a script has the wrong result");
        return new RedisBenchmark(List.of("EVALSHA", digest, "0"), requests, Locks.PIPELINE, 1);
    }
}
