package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.LapseTrio;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Trio;
import java.io.IOException;
import java.util.List;

/** Pipelined SET on a quorum, beside a peer that syncs its log and waits for neither of its two replicas. */
final class QuorumWrites implements QuorumScenario {
    private static final Metric RATE =
            new Metric("SET with a TTL on three synced nodes, pipeline 32", Unit.PER_SECOND, Target.ratio(0.6));
    private static final String[] SYNCED = {
        "--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-percentage", "0"
    };

    @Override
    public Round prepare(Rig rig) throws IOException {
        int keys = rig.scaled(Locks.MILLION);
        LapseTrio trio = new LapseTrio(rig);
        Locks.fill(trio.member(trio.awaitPrimary()), keys);
        return () -> {
            double rate = load(keys).run(trio.member(trio.awaitPrimary())).perSecond();
            trio.awaitPrimary();
            for (int member = 0; member < Trio.SIZE; member++) {
                trio.member(member).expectKeys(keys);
            }
            return List.of(RATE.is(rate));
        };
    }

    @Override
    public Round preparePeer(Rig rig) throws IOException {
        int keys = rig.scaled(Locks.MILLION);
        Server primary = rig.start(SYNCED);
        List<Server> replicas = List.of(rig.start(SYNCED), rig.start(SYNCED));
        replicas.forEach(replica -> replica.follow(primary));
        Locks.fill(primary, keys);
        return () -> {
            double rate = load(keys).run(primary).perSecond();
            long offset = primary.number("replication", "master_repl_offset");
            for (Server replica : replicas) {
                Checks.await(
                        "a replica to catch up", () -> replica.number("replication", "slave_repl_offset") >= offset);
                replica.expectKeys(keys);
            }
            check(primary.number("stats", "sync_full") == replicas.size(), "a replica was dropped and synced again");
            return List.of(RATE.is(rate));
        };
    }

    private static RedisBenchmark load(int keys) {
        return new RedisBenchmark(Locks.SET, keys, Locks.PIPELINE, keys);
    }
}
