package dev.lapse.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.consensus.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The members of one quorum in a {@link World}, on its {@link ConsensusModel}. Left alone, entries commit at once, and a
 * lost leader is replaced when a second has passed. What changes the quorum also lets the world settle.
 */
public final class TestQuorum {
    private final World world;
    private final List<TestNode> nodes;
    private final List<String> directives;
    private final ModelQuorum truth;

    TestQuorum(World world, List<TestNode> founders, String... directives) {
        this.world = world;
        this.nodes = new ArrayList<>(founders);
        this.directives = List.of(directives);
        truth = logOf(founders.get(0)).store().quorum;
    }

    /** The founders, of which the first leads at first, and then those from {@link #startNewcomer}. */
    public List<TestNode> nodes() {
        return List.copyOf(nodes);
    }

    /** The one that was elected last, unless it has stopped or stepped down. */
    public Optional<TestNode> leader() {
        return nodes.stream()
                .filter(node ->
                        truth.leader() != null && truth.leader().address().port() == node.port())
                .findFirst();
    }

    public TestNode primary() {
        return leader().orElseThrow(() -> new AssertionError("the quorum has no leader"));
    }

    /** Those that have a vote, whether they run or not. */
    public List<TestNode> voters() {
        return nodes.stream()
                .filter(node -> truth.voters().stream().anyMatch(voter -> voter.port() == node.port()))
                .toList();
    }

    /** The running voters, less the leader. */
    public List<TestNode> followers() {
        return voters().stream()
                .filter(node -> node.isRunning() && !leader().equals(Optional.of(node)))
                .toList();
    }

    /** Starts a server with the founders' directives, which waits for {@code QUORUM ADD} with its {@code address()}. */
    public TestNode startNewcomer() {
        TestNode node = world.startWaitingMember(directives);
        nodes.add(node);
        return node;
    }

    /** Cuts these off from the other members, though not from each other or from clients. */
    public void isolate(TestNode... minority) {
        world.consensus().partition(Stream.of(minority).map(TestNode::port).toList());
        world.settle();
    }

    public void heal() {
        world.consensus().heal();
        world.settle();
    }

    /** Whether a majority runs, and reaches it. */
    public boolean canElect(TestNode node) {
        return truth.votersInTouchWith(logOf(node)).contains(logOf(node)) && truth.hasMajority(logOf(node));
    }

    /** At once, and without the uncommitted entries. An old leader that is isolated or paused still believes it leads. */
    public void elect(TestNode heir) {
        elect(heir, 0);
    }

    /** The heir has so many of the uncommitted entries, and commits them before its own. */
    public void elect(TestNode heir, int inheritedEntries) {
        truth.elect(logOf(heir), inheritedEntries);
        world.settle();
    }

    /** Read indexes are still given. A new leader does not serve before the release. */
    public void holdCommits() {
        truth.holdCommits(true);
    }

    public void releaseCommits() {
        truth.holdCommits(false);
        world.settle();
    }

    /** For late commits, news and read indexes, lost entries and the like. */
    public Odds odds() {
        return world.consensus().odds();
    }

    /** Ends it without warning. {@link TestNode#boot} starts it again. */
    public void kill(TestNode node) {
        node.crash(node.disk().afterKill());
        world.settle();
    }

    /** Kills it, and gives it an empty disk. */
    public void wipe(TestNode node) {
        node.crash(new FakeDisk(node.clock()));
        world.settle();
    }

    /** Stops its log for good, with this as the standing's fault. */
    public void breakLog(TestNode node, String fault) {
        logOf(node).breakDown(fault);
        world.settle();
    }

    public Standing standingOf(TestNode node) {
        return logOf(node).standing();
    }

    public int uncommittedEntries() {
        return truth.uncommittedEntries();
    }

    /** From index 0, whatever snapshots stand for them. */
    public List<Bytes> committedEntries() {
        return LongStream.rangeClosed(0, truth.commitIndex())
                .mapToObj(truth::entry)
                .toList();
    }

    private ModelLog logOf(TestNode node) {
        ModelLog log = world.consensus().logAt(node.port());
        assertThat(log).as("the log of %s", node.address()).isNotNull();
        return log;
    }
}
