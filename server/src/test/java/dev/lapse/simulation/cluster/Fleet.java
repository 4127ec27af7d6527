package dev.lapse.simulation.cluster;

import dev.lapse.loop.TimeSlice;
import dev.lapse.simulation.Dice;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.Wire;
import dev.lapse.testing.World;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The shards of a run, the network between them, and what has happened to them. */
final class Fleet {
    private static final int MAX_EVENT_LETTERS = 200;

    final World world;
    final Dice dice;
    final List<TestQuorum> shards = new ArrayList<>();
    final List<TestNode> nodes = new ArrayList<>();

    /** Nothing passes between one of these and another shard, also on a new connection. */
    final Set<TestQuorum> cutOff = new HashSet<>();

    private final List<String> history = new ArrayList<>();

    Fleet(long seed) {
        world = new World(seed);
        dice = new Dice(seed);
        world.consensus().traceTo(this::note);
    }

    void startShard(int members, String... directives) {
        TestQuorum shard = world.startQuorum(members, directives);
        shards.add(shard);
        nodes.addAll(shard.nodes());
    }

    /** The true time. */
    long millis() {
        return TimeUnit.NANOSECONDS.toMillis(world.elapsedNanos());
    }

    void note(String event) {
        history.add(millis() + " ms: " + event.substring(0, Math.min(event.length(), MAX_EVENT_LETTERS)));
    }

    List<String> history() {
        return history;
    }

    TestNode nodeAt(int port) {
        return nodes.stream().filter(node -> node.port() == port).findFirst().orElseThrow();
    }

    /** The shard's elected leader, once it serves. */
    static Optional<TestNode> primaryOf(TestQuorum shard) {
        return shard.leader()
                .filter(node -> node.isRunning() && !node.engine().keyspace().isReplica());
    }

    /** One delivery on each connection, and one turn of each node and log. Returns the nanoseconds until more is due. */
    long round() {
        holdLinksOfThoseCutOff();
        long idleNanos = TimeSlice.IDLE;
        for (Wire wire : world.wires()) {
            idleNanos = wire.deliver(Integer.MAX_VALUE) ? 0 : idleNanos;
        }
        for (TestNode node : nodes) {
            idleNanos = Math.min(idleNanos, node.turn());
        }
        return Math.min(idleNanos, world.consensus().step());
    }

    /** For a calm cluster. It is null if the reply does not come at once. */
    Object ask(TestNode node, Object... words) {
        TestClient client = node.connect().sendWords(words);
        List<Object> replies = client.replies();
        client.wire().close();
        return replies.isEmpty() ? null : replies.get(0);
    }

    private void holdLinksOfThoseCutOff() {
        for (TestQuorum shard : cutOff.isEmpty() ? List.<TestQuorum>of() : shards) {
            for (TestNode node : shard.nodes()) {
                for (Wire link : node.links()) {
                    TestNode other = nodeAt(link.remote().port());
                    if (cutOff.stream()
                            .anyMatch(side -> side.equals(shard) != side.nodes().contains(other))) {
                        link.hold(true);
                        link.peer().hold(true);
                    }
                }
            }
        }
    }
}
