package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.OpenLoop;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** Unpipelined SET at half of the first peer's top rate: over a million locks, or always of a new key from empty. */
final class Latency implements Scenario {
    private final boolean growing;
    private final Metric median;
    private final Metric p99;
    private final Metric tail;
    private double perSecond;

    Latency(boolean growing) {
        this.growing = growing;
        String load = " at half load, " + (growing ? "while the table grows" : "steady");
        median = new Metric("Median latency" + load, Unit.MILLISECONDS, Target.NONE);
        p99 = new Metric("Latency p99" + load, Unit.MILLISECONDS, Target.NONE);
        tail = new Metric("Latency p99.9" + load, Unit.MILLISECONDS, Target.ratio(1));
    }

    @Override
    public void calibrate(Rig peer) throws IOException {
        int keys = peer.scaled(Locks.MILLION);
        try (Server server = Locks.fill(peer.start(), keys)) {
            perSecond = new RedisBenchmark(Locks.SET, peer.scaled(200_000), 1, keys)
                            .run(server)
                            .perSecond()
                    / 2;
        }
    }

    @Override
    public Round prepare(Rig rig) throws IOException {
        int requests = (int) (perSecond * rig.scaled(growing ? 4000 : 3000) / 1000);
        int keys = growing ? requests : rig.scaled(Locks.MILLION);
        int[] numbers =
                (growing ? IntStream.range(0, keys) : new SplittableRandom(1).ints(requests, 0, keys)).toArray();
        Server server = Locks.fill(rig.start(), keys);
        return () -> {
            if (growing) {
                server.empty();
            }
            Histogram nanos = OpenLoop.run(server, Locks.SET, numbers, perSecond);
            server.expectKeys(keys);
            return List.of(
                    median.is(nanos.getValueAtPercentile(50) / 1e6),
                    p99.is(nanos.getValueAtPercentile(99) / 1e6),
                    tail.is(nanos.getValueAtPercentile(99.9) / 1e6));
        };
    }
}
