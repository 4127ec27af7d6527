package dev.lapse.testing;

import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import dev.lapse.loop.TimeSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Production nodes and their clients in one thread, with no sockets and no real time. Nothing happens by itself. */
public final class World implements AutoCloseable {
    private static final int MAX_ROUNDS = 1_000_000;

    private final List<TestNode> nodes = new ArrayList<>();
    private final List<Wire> wires = new ArrayList<>();
    private final SplittableRandom random;
    private final ConsensusModel consensus;
    private long elapsedNanos;
    private int lastPort = 7000;

    public World() {
        this(1);
    }

    public World(long seed) {
        random = new SplittableRandom(seed);
        consensus = new ConsensusModel(() -> elapsedNanos, new SplittableRandom(~seed));
    }

    /** Starts a node that keeps nothing on disk and allows DEBUG. Directives are as on the command line. */
    public TestNode start(String... directives) {
        return startOn(null, directives);
    }

    /** Starts a node with a disk, which it loads from. It keeps a log or saves only if the directives say so. */
    public TestNode startOn(FakeDisk disk, String... directives) {
        TestNode node = new TestNode(this, ++lastPort, random.split(), disk, directives);
        node.clock().advanceNanos(elapsedNanos);
        nodes.add(node);
        node.boot();
        settle();
        return node;
    }

    /** Starts the founders of a quorum, each with an empty disk and these directives. */
    public TestQuorum startQuorum(int members, String... directives) {
        return startQuorumOn(
                Stream.generate(() -> new FakeDisk(new ManualClock()))
                        .limit(members)
                        .toList(),
                directives);
    }

    public TestQuorum startQuorumOn(List<FakeDisk> disks, String... directives) {
        List<String> founders = IntStream.rangeClosed(1, disks.size())
                .mapToObj(number -> "127.0.0.1:" + (lastPort + number))
                .toList();
        String[] all = with(List.of(directives), "--quorum-members", String.join(" ", founders));
        return new TestQuorum(
                this, disks.stream().map(disk -> startOn(disk, all)).toList(), directives);
    }

    TestNode startWaitingMember(List<String> directives) {
        return startOn(
                new FakeDisk(new ManualClock()), with(directives, "--quorum-address", "127.0.0.1:" + (lastPort + 1)));
    }

    private static String[] with(List<String> directives, String... more) {
        return Stream.concat(directives.stream(), Stream.of(more)).toArray(String[]::new);
    }

    /** The log of every member of a quorum. */
    public ConsensusModel consensus() {
        return consensus;
    }

    /** The true time since the world began, whatever the nodes' clocks say. */
    public long elapsedNanos() {
        return elapsedNanos;
    }

    /** Delivers and turns until nothing is left to do at this instant. Returns the nanoseconds until something is. */
    public long settle() {
        for (int round = 0; round < MAX_ROUNDS; round++) {
            boolean delivered = deliver();
            long idleNanos = TimeSlice.IDLE;
            for (TestNode node : nodes) {
                idleNanos = Math.min(idleNanos, node.turn());
            }
            idleNanos = Math.min(idleNanos, consensus.step());
            if (!delivered && idleNanos > 0 && !deliver()) {
                return idleNanos;
            }
        }
        throw new AssertionError("the nodes never came to rest");
    }

    /** Lets time pass, stopping wherever a node has something to do. */
    public void advance(long millis) {
        for (long left = TimeUnit.MILLISECONDS.toNanos(millis); left > 0; ) {
            long step = Math.min(left, settle());
            passNanos(step);
            left -= step;
        }
        settle();
    }

    /** Moves every clock at once and gives no node a turn, so the next command comes before any background work. */
    public void jump(long millis) {
        passNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** The open connections' ends. */
    public List<Wire> wires() {
        wires.removeIf(Wire::isDone);
        return List.copyOf(wires);
    }

    @Override
    public void close() {
        nodes.forEach(TestNode::stop);
    }

    Wire connect(String fromHost, Endpoint to, Connection.Listener listener) {
        Wire near = new Wire(new Endpoint(fromHost, 40_000 + ++lastPort));
        Wire far = near.connectTo(to);
        near.listen(listener);
        wires.add(near);
        wires.add(far);
        nodes.stream()
                .filter(node -> node.isRunning() && node.port() == to.port())
                .findFirst()
                .ifPresentOrElse(node -> far.listen(node.accept(far)), near::close);
        return near;
    }

    boolean deliver() {
        boolean any = false;
        for (Wire wire : wires()) {
            any |= wire.deliver(Integer.MAX_VALUE);
        }
        return any;
    }

    private void passNanos(long nanos) {
        elapsedNanos += nanos;
        nodes.forEach(node -> node.clock().advanceNanos(nanos));
    }
}
