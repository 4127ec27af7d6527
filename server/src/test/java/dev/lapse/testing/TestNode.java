package dev.lapse.testing;

import dev.lapse.Node;
import dev.lapse.config.Config;
import dev.lapse.consensus.ConsensusProvider;
import dev.lapse.engine.Engine;
import dev.lapse.host.Capacity;
import dev.lapse.host.Connection;
import dev.lapse.host.Endpoint;
import dev.lapse.host.Network;
import dev.lapse.host.Workers;
import dev.lapse.loop.Host;
import dev.lapse.loop.TimeSlice;
import dev.lapse.store.PageSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** One server in a {@link World}, with a clock of its own. Its workers' tasks run just before each turn. */
public final class TestNode implements Network, Workers {
    private record Task(String lane, Runnable work) {}

    private static final String ENGINE_LANE = "engine";

    private final World world;
    private final int port;
    private final RandomGenerator random;
    private final List<String> arguments = new ArrayList<>();
    private final ManualClock clock = new ManualClock();
    private final Queue<Task> tasks = new ArrayDeque<>();
    private final List<Wire> wires = new ArrayList<>();
    private Supplier<Capacity> capacity = () -> Capacity.of(Long.MAX_VALUE / 4);
    private PageSource pages = PageSource.HEAP;
    private final List<Wire> links = new ArrayList<>();
    private FakeDisk disk;
    private Node node;
    private ModelLog log;
    private boolean paused;
    private boolean workersStalled;

    TestNode(World world, int port, RandomGenerator random, FakeDisk disk, String... directives) {
        this.disk = disk;
        this.world = world;
        this.port = port;
        this.random = random;
        arguments.addAll(List.of("--port", String.valueOf(port), "--appendonly", "no", "--save", ""));
        arguments.addAll(List.of("--enable-debug-command", "yes"));
        boolean startsWithFile = directives.length > 0 && !directives[0].startsWith("-");
        arguments.addAll(List.of(directives));
        if (startsWithFile) {
            arguments.add(0, arguments.remove(arguments.size() - directives.length));
        }
    }

    public int port() {
        return port;
    }

    /** Its entry in a quorum. */
    public String address() {
        return "127.0.0.1:" + port;
    }

    public World world() {
        return world;
    }

    public ManualClock clock() {
        return clock;
    }

    public Engine engine() {
        return node.engine();
    }

    public TestClient connect() {
        return connectFrom("127.0.0.1");
    }

    public TestClient connectFrom(String host) {
        return new TestClient(world, host, new Endpoint("127.0.0.1", port));
    }

    public boolean isRunning() {
        return node != null;
    }

    /** Starts the node, or starts it again after {@link #stop()}. The directives count for this run only. */
    public void boot(String... directives) {
        Config config = Config.fromArguments(
                Stream.concat(arguments.stream(), Stream.of(directives)).toList());
        node = new Node(config, new Host(clock, this, this, random, pages, capacity.get()), disk, consensusProvider());
        node.start();
    }

    /** Opens a member's log in the world's model, on the disk that this node has then. */
    public ConsensusProvider consensusProvider() {
        return setup -> {
            log = world.consensus().open(setup, disk);
            return log;
        };
    }

    /** As SIGSTOP does: neither the engine nor its log runs, while its clock does and requests pile up. */
    public void pause() {
        setPaused(true);
    }

    public void resume() {
        setPaused(false);
    }

    /** Keeps the tasks of its lanes waiting, as a slow disk would, until it is told otherwise or ends. */
    public void stallWorkers(boolean stalled) {
        workersStalled = stalled;
    }

    public boolean isPaused() {
        return paused;
    }

    /** Starts the node again, with this much memory in all. */
    public TestNode limitMemory(long bytes) {
        return rebootWith(() -> Capacity.of(bytes), pages);
    }

    public TestNode rebootWith(Supplier<Capacity> newCapacity, PageSource newPages) {
        capacity = newCapacity;
        pages = newPages;
        stop();
        boot();
        return this;
    }

    public Node node() {
        return node;
    }

    /** Null for a node that has none. */
    public FakeDisk disk() {
        return disk;
    }

    /** Ends the node without warning. It boots next from {@code remains}, such as {@link FakeDisk#afterKill()}. */
    public void crash(FakeDisk remains) {
        workersStalled = false;
        closeLog();
        tasks.clear();
        wires.forEach(Wire::close);
        wires.clear();
        node = null;
        disk = remains;
    }

    /** Closes the node in good order. */
    public void stop() {
        workersStalled = false;
        if (node != null) {
            node.engine().close();
            runTasks();
            closeLog();
            wires.forEach(Wire::close);
            wires.clear();
            node = null;
        }
    }

    /** Gives the node one turn, and returns the nanoseconds until it wants another. */
    public long turn() {
        if (node == null || paused) {
            return TimeSlice.IDLE;
        }
        runTasks();
        long idleNanos = node.engine().turn();
        if (node.engine().lifecycle().isStopped()) {
            stop();
        }
        return nextTask() == null ? idleNanos : 0;
    }

    /** Runs the next task of one of the lanes that have any, so that lanes overtake each other. Returns if one had. */
    public boolean runOneTask(RandomGenerator chooser) {
        if (tasks.isEmpty()) {
            return false;
        }
        String lane = List.copyOf(tasks).get(chooser.nextInt(tasks.size())).lane();
        Task next = tasks.stream()
                .filter(task -> task.lane().equals(lane))
                .findFirst()
                .orElseThrow();
        tasks.remove(next);
        next.work().run();
        return true;
    }

    /** This node's ends of the open connections that it has made. */
    public List<Wire> links() {
        links.removeIf(Wire::isClosed);
        return List.copyOf(links);
    }

    @Override
    public Connection connect(Endpoint peer, boolean withTls, Connection.Listener listener) {
        Wire link = own(world.connect("127.0.0.1", peer, listener));
        links.add(link);
        return link;
    }

    @Override
    public void poll(long timeoutNanos) {
        if (!world.deliver()) {
            clock.advanceNanos(timeoutNanos);
        }
    }

    @Override
    public Executor lane(String name) {
        return work -> tasks.add(new Task(name, work));
    }

    @Override
    public void post(Runnable task) {
        tasks.add(new Task(ENGINE_LANE, task));
    }

    Connection.Listener accept(Wire wire) {
        return node.engine().clients().accept(own(wire));
    }

    private void setPaused(boolean wanted) {
        paused = wanted;
        if (log != null) {
            log.pause(wanted);
        }
    }

    private void closeLog() {
        paused = false;
        if (log != null) {
            log.close();
            log = null;
        }
    }

    private Wire own(Wire wire) {
        wires.removeIf(Wire::isClosed);
        wires.add(wire);
        return wire;
    }

    private void runTasks() {
        for (Task task = nextTask(); task != null; task = nextTask()) {
            tasks.remove(task);
            task.work().run();
        }
    }

    private Task nextTask() {
        return workersStalled
                ? tasks.stream()
                        .filter(task -> task.lane().equals(ENGINE_LANE))
                        .findFirst()
                        .orElse(null)
                : tasks.peek();
    }
}
