package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/** A script pops jobs from a queue of 100 MB, on a server that is past its limit and stays so. */
final class FullDrain implements Scenario {
    private static final Metric SPEED =
            new Metric("A script drains a queue on a full server, pipeline 32", Unit.PER_CPU_SECOND, Target.NONE);
    private static final String POP = "return redis.call('LPOP', KEYS[1])";

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server = Jobs.LIST.fill(rig.start(), Locks.MILLION);
        Jedis client = server.client();
        List<String> command = List.of("EVALSHA", client.scriptLoad(POP), "1", Jobs.KEY);
        // Lapse's limit for the process is the one that makes a script run behind a savepoint.
        boolean limitsProcess = !client.configGet("maxmemory-process").isEmpty();
        String limit = limitsProcess ? "maxmemory-process" : "maxmemory";
        RedisBenchmark load = new RedisBenchmark(command, rig.scaled(100_000), Locks.PIPELINE, 1);
        return () -> {
            client.configSet(limit, "0");
            Jobs.LIST.add(server, load.requests());
            client.configSet(limit, limitsProcess ? "240mb" : "1mb");
            long before = client.llen(Jobs.KEY);
            Rates rates = load.run(server);
            Checks.check(before - client.llen(Jobs.KEY) >= load.requests(), "too few jobs were popped");
            Checks.check(isFull(client), "the server is no longer full");
            return List.of(SPEED.is(rates.perCpuSecond()));
        };
    }

    private static boolean isFull(Jedis client) {
        try {
            client.set("probe", Locks.OWNER);
            return false;
        } catch (JedisDataException refusal) {
            return String.valueOf(refusal.getMessage()).startsWith("OOM");
        }
    }
}
