package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;
import redis.clients.jedis.Jedis;

/** Takes a re-entrant lock as Redisson does: a hash that counts its owner's holds, and a lease on the key. */
final class LockScript implements Scenario {
    private static final Metric SPEED = new Metric("Lock script, pipeline 32", Unit.PER_CPU_SECOND, Target.ratio(1.1));
    private static final String ACQUIRE = """
            local lock, lease, owner = KEYS[1], ARGV[1], ARGV[2]
            local taken = redis.call('EXISTS', lock) == 1
            if taken and redis.call('HEXISTS', lock, owner) == 0 then
              return redis.call('PTTL', lock)
            end
            redis.call('HINCRBY', lock, owner, 1)
            redis.call('PEXPIRE', lock, lease)
            return false
            """;

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server = rig.start();
        Jedis client = server.client();
        List<String> command = List.of("EVALSHA", client.scriptLoad(ACQUIRE), "1", Locks.KEY, "600000", Locks.OWNER);
        RedisBenchmark load = new RedisBenchmark(command, rig.scaled(300_000), Locks.PIPELINE, rig.scaled(100_000));
        return () -> {
            server.empty();
            Rates rates = load.run(server);
            check(client.dbSize() > load.range() / 2, "too few locks were taken");
            String lock = client.randomKey();
            check(client.hexists(lock, Locks.OWNER) && client.pttl(lock) > 0, "a lock has no owner or no lease");
            return List.of(SPEED.is(rates.perCpuSecond()));
        };
    }
}
