package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Sample;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Time;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import redis.clients.jedis.Jedis;

/** How much longer a count takes among ten million keys than among 100,000. */
final class Counts implements Scenario {
    private static final Target FLAT = Target.limit(1.25);
    private static final Metric DBSIZE = new Metric("DBSIZE at ten million keys over 100,000", Unit.TIMES, FLAT);
    private static final Metric KEYCOUNT = new Metric("KEYCOUNT at ten million keys over 100,000", Unit.TIMES, FLAT);

    private record Filled(Server server, int keys) {
        double millisToCount(ToLongFunction<Jedis> count) {
            return Time.millisTaken(() -> check(count.applyAsLong(server.client()) == keys, "a count is wrong"));
        }
    }

    @Override
    public Round prepare(Rig rig) throws IOException {
        Filled small = fill(rig.start(), rig.scaled(100_000));
        Filled large = fill(rig.start(), rig.scaled(10 * Locks.MILLION));
        int calls = rig.scaled(4000);
        return () -> {
            List<Metric.Reading> readings = new ArrayList<>();
            readings.add(DBSIZE.is(growth(small, large, calls, Jedis::dbSize)));
            if (hasKeyCount(small.server())) {
                readings.add(KEYCOUNT.is(growth(small, large, calls, Counts::keyCount)));
            }
            return readings;
        };
    }

    private static Filled fill(Server server, int keys) throws IOException {
        if (hasKeyCount(server)) {
            server.client().configSet("counted-prefixes", Locks.PREFIX);
        }
        return new Filled(Locks.fill(server, keys), keys);
    }

    private static boolean hasKeyCount(Server server) {
        return server.info("server").containsKey("lapse_version");
    }

    private static long keyCount(Jedis client) {
        return (Long) client.sendCommand(() -> "KEYCOUNT".getBytes(StandardCharsets.US_ASCII), Locks.PREFIX);
    }

    /** The calls alternate, so that whatever else the machine does slows both sizes alike. */
    private static double growth(Filled small, Filled large, int calls, ToLongFunction<Jedis> count) {
        List<Double> smallMillis = new ArrayList<>();
        List<Double> largeMillis = new ArrayList<>();
        for (int call = 0; call < calls; call++) {
            smallMillis.add(small.millisToCount(count));
            largeMillis.add(large.millisToCount(count));
        }
        return new Sample(largeMillis).median() / new Sample(smallMillis).median();
    }
}
