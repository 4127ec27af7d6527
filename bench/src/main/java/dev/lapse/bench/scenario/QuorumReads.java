package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.LapseTrio;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** Pipelined GET on a quorum's primary, which has to know that it still leads, beside a server on its own. */
final class QuorumReads implements QuorumScenario {
    private static final Metric RATE =
            new Metric("GET on a quorum's primary, pipeline 32", Unit.PER_SECOND, Target.ratio(0.8), "Lapse alone");

    @Override
    public Round prepare(Rig rig) throws IOException {
        LapseTrio trio = new LapseTrio(rig);
        return prepare(rig, () -> trio.member(trio.awaitPrimary()));
    }

    @Override
    public Round preparePeer(Rig rig) throws IOException {
        Server alone = rig.start();
        return prepare(rig, () -> alone);
    }

    private static Round prepare(Rig rig, Supplier<Server> primary) throws IOException {
        int keys = rig.scaled(Locks.MILLION);
        Locks.fill(primary.get(), keys);
        RedisBenchmark load = new RedisBenchmark(Locks.GET, rig.scaled(4 * Locks.MILLION), Locks.PIPELINE, keys);
        return () -> {
            Server server = primary.get();
            double rate = load.run(server).perSecond();
            check(server.number("stats", "keyspace_misses") == 0, "a read missed");
            return List.of(RATE.is(rate));
        };
    }

    @Override
    public Peer peer() {
        return Peer.ITSELF;
    }

    /** Reads do not pass through the log. */
    @Override
    public int warmUpSeconds() {
        return 15;
    }
}
