package dev.lapse.bench.scenario;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Shards;
import dev.lapse.bench.rig.Template;
import java.io.IOException;
import java.util.List;

/** Whether a request costs more as shards are added: each is sent as many writes as one alone, and all of their CPU time is counted. */
record ClusterSpeed(int count) implements QuorumScenario {
    /** In slots 7365, 5061 and 12182. */
    private static final List<String> TAGS = List.of("{c}", "{bar}", "{foo}");

    private static final int THIRD = 16_384 / 3;

    /** A shard's compiler is busy for its first ten million requests or so. */
    private static final int WARM_UP_ROUNDS = 12;

    @Override
    public Round prepare(Rig rig) throws IOException {
        return prepare(rig, count);
    }

    @Override
    public Round preparePeer(Rig rig) throws IOException {
        return prepare(rig, 1);
    }

    @Override
    public Peer peer() {
        return Peer.ITSELF;
    }

    /** By time, each of three JVMs would get a third of the requests that one gets, and would still be compiling. */
    @Override
    public boolean warmsUp() {
        return false;
    }

    private Round prepare(Rig rig, int size) throws IOException {
        Metric rate = new Metric(
                "SET with a TTL on " + count + " shards, pipeline 32",
                Unit.PER_CPU_SECOND,
                Target.ratio(0.9),
                "one shard");
        Shards shards = new Shards(rig, size);
        for (int shard = 1; shard < size; shard++) {
            shards.move(shard, 2 * THIRD * (shard - 1), 2 * THIRD * (shard - 1) + THIRD);
        }
        int share = rig.scaled(Locks.MILLION);
        int keys = rig.scaled(Locks.MILLION / 10);
        Round round = () -> {
            double beforeSeconds = shards.cpuSeconds();
            for (int shard = 0; shard < size; shard++) {
                List<String> set = List.of("SET", TAGS.get(shard) + Template.NUMBER, Locks.OWNER, "EX", "3600");
                new RedisBenchmark(set, share, Locks.PIPELINE, keys).run(shards.server(shard));
            }
            return List.of(rate.is((double) share * size / (shards.cpuSeconds() - beforeSeconds)));
        };
        for (int warmed = 0; warmed < rig.scaled(WARM_UP_ROUNDS); warmed++) {
            round.run();
        }
        return round;
    }
}
