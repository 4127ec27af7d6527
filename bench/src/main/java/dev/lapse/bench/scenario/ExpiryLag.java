package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Sample;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.params.SetParams;

/** Short locks, due a millisecond apart among a million long ones: from each deadline to its {@code expired} event. */
final class ExpiryLag implements Scenario {
    private static final Metric LAG = new Metric("Deadline to expired event, p99", Unit.MILLISECONDS, Target.limit(5));
    private static final Metric UNSEEN =
            new Metric("Expiries not announced 2 s after the last deadline", Unit.PERCENT, Target.NONE);
    private static final int LEAD_MILLIS = 500;

    @Override
    public Round prepare(Rig rig) throws IOException {
        Server server = Locks.fill(rig.start("--notify-keyspace-events", "Ex"), rig.scaled(Locks.MILLION));
        int locks = rig.scaled(2000);
        return () -> {
            try (Jedis subscriber = server.connect()) {
                subscriber.sendCommand(Protocol.Command.SUBSCRIBE, "__keyevent@0__:expired");
                long firstMillis = System.currentTimeMillis() + LEAD_MILLIS;
                write(server, firstMillis, locks);
                List<Double> lags =
                        listen(subscriber.getConnection(), firstMillis, locks, firstMillis + locks + rig.scaled(2000));
                int unseen = locks - lags.size();
                lags.addAll(Collections.nCopies(unseen, Double.POSITIVE_INFINITY));
                return List.of(LAG.is(new Sample(lags).percentile(99)), UNSEEN.is(100.0 * unseen / locks));
            }
        };
    }

    /** Each lock is named after its deadline. */
    private static void write(Server server, long firstMillis, int locks) {
        try (Pipeline pipeline = server.client().pipelined()) {
            for (long deadline = firstMillis; deadline < firstMillis + locks; deadline++) {
                pipeline.set(
                        String.valueOf(deadline),
                        Locks.OWNER,
                        SetParams.setParams().pxAt(deadline));
            }
            check(pipeline.syncAndReturnAll().stream().allMatch("OK"::equals), "a SET failed");
        }
    }

    private static List<Double> listen(Connection events, long firstMillis, int locks, long untilMillis) {
        List<Double> lags = new ArrayList<>();
        try {
            while (lags.size() < locks) {
                events.setSoTimeout((int) Math.max(1, untilMillis - System.currentTimeMillis()));
                List<?> message = (List<?>) events.getUnflushedObject();
                Instant now = Instant.now();
                long deadline = Long.parseLong(new String((byte[]) message.get(2), StandardCharsets.US_ASCII));
                // A server that samples may still be announcing the locks of an earlier round.
                if (deadline >= firstMillis) {
                    lags.add(Duration.between(Instant.ofEpochMilli(deadline), now)
                                    .toNanos()
                            / 1e6);
                }
            }
        } catch (JedisConnectionException e) {
            if (!(e.getCause() instanceof SocketTimeoutException)) {
                throw e;
            }
        }
        return lags;
    }
}
