package dev.lapse.console;

import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;

/** Shards of one member on the modelled log. The first has one job, and the second two jobs and another key, in 1,000 slots. */
final class TwoShards implements AutoCloseable {
    final World world = new World();
    final TestNode first = startShard();
    final TestNode second = startShard();

    TwoShards() {
        world.advance(1500);
        first.connect().run("SET job:{bar} a", "SET job:{foo}1 b", "SET job:{foo}2 c", "SET {foo} d");
        second.connect().run("CLUSTER MEET 127.0.0.1 " + first.port());
        world.advance(1500);
        first.connect().run("CLUSTER MOVESLOTS " + second.connect().call("CLUSTER MYSHARDID") + " 12000 12999");
        world.advance(2000);
    }

    private TestNode startShard() {
        return world.startQuorum(1, "--cluster-enabled", "yes", "--counted-prefixes", "job:")
                .primary();
    }

    @Override
    public void close() {
        world.close();
    }
}
