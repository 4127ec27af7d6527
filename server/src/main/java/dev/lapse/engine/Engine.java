package dev.lapse.engine;

import dev.lapse.config.Config;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Clients;
import dev.lapse.engine.client.CommitPoint;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.client.Requests;
import dev.lapse.engine.client.Waits;
import dev.lapse.engine.dispatch.Admission;
import dev.lapse.engine.dispatch.Blocking;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.CommandRunner;
import dev.lapse.engine.dispatch.Dispatcher;
import dev.lapse.engine.dispatch.KeyEvents;
import dev.lapse.engine.dispatch.Watches;
import dev.lapse.engine.dispatch.WholeUnits;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.memory.Reclaimer;
import dev.lapse.engine.pubsub.PubSub;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.report.Stats;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.engine.table.Obstacles;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.Chores;
import dev.lapse.loop.Host;
import dev.lapse.loop.Lifecycle;
import dev.lapse.loop.TimeSlice;
import dev.lapse.loop.Timers;
import dev.lapse.store.Memory;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A server without its sockets, files or clock. It builds the parts, and one thread calls {@link #turn()} again and
 * again: requests run, each chore gets a slice, and the {@link CommitPoint} lets the output leave.
 *
 * <p>A feature is installed with the engine, and hands its own classes the parts that they use.
 */
public final class Engine {
    private static final long MIN_SLICE_NANOS = 250_000;
    private static final long MAX_SLICE_NANOS = 3_000_000;
    private static final long TIDY_PERIOD_MILLIS = 100;

    private final CommandTable commands = new CommandTable();
    private final Obstacles obstacles = new Obstacles();
    private final Watches watches = new Watches();
    private final PubSub pubSub = new PubSub();
    private final Waits waits = new Waits();
    private final Lifecycle lifecycle = new Lifecycle();
    private final Stats stats = new Stats();
    private final Info info = new Info();
    private final Config config;
    private final Host host;
    private final Keyspace keyspace;
    private final Clients clients;
    private final Pause pause;
    private final Dispatcher dispatcher;
    private final CommandRunner runner;
    private final Blocking blocking;
    private final KeyEvents keyEvents;
    private final CommitPoint commitPoint;
    private final MemoryBudget budget;
    private final Reclaimer reclaimer;
    private final WholeUnits wholeUnits;
    private final Timers timers;
    private final Chores chores;
    private final String runId;
    private final Requests requests;
    private @Nullable FunctionLibraries functionLibraries;
    private boolean answered;
    private boolean untidy;
    private boolean inTurn;

    public Engine(Config config, Host host) {
        this.config = config;
        this.host = host;
        runId = host.randomId();
        timers = new Timers(host.clock());
        chores = new Chores(host.clock(), lifecycle);
        keyspace = new Keyspace(config, host.clock(), host.random(), new Memory(host.pages()));
        pause = new Pause(keyspace);
        budget = new MemoryBudget(host.capacity(), keyspace);
        reclaimer = new Reclaimer(config, host, keyspace, budget, obstacles);
        clients = new Clients(config, host, keyspace, budget, timers, stats);
        commitPoint = new CommitPoint(keyspace.journal(), clients, waits);
        wholeUnits = new WholeUnits(keyspace, budget, reclaimer, pubSub);
        runner = new CommandRunner(config, host.clock(), keyspace, commands, wholeUnits, stats, () -> new Call(this));
        blocking = new Blocking(runner, timers, pause, obstacles, lifecycle);
        keyEvents = new KeyEvents(config, watches, blocking, pubSub);
        Admission admission = new Admission(config, keyspace.role(), obstacles, pause, budget, reclaimer);
        dispatcher = new Dispatcher(commands, admission, runner, blocking, watches);
        requests = new Requests(config, clients, commands, dispatcher, commitPoint, lifecycle);

        keyspace.reportTo(keyEvents);
        clients.refuseLargeRepliesOf(runner::mayRefuse);
        clients.onReset(watches::clear);
        clients.onReset(pubSub::unsubscribeAll);
        chores.add(keyspace::sweep);
        chores.add(admission::holdWritesForSnapshot);
        chores.add(reclaimer::work);
        chores.add(keyspace::freeGarbage);
        chores.add(this::tidy);
        timers.every(TIDY_PERIOD_MILLIS, () -> untidy = true);
        timers.every(TIDY_PERIOD_MILLIS, budget::review);
        timers.every(1000, () -> clients.patrol(pause.isActive()));
        stats.onReset(keyspace.stats()::reset);
        stats.onReset(() ->
                commands.withSubcommands().forEach(command -> command.stats().reset()));
    }

    /** Does what there is to do, and returns the nanoseconds until it needs another turn if no input comes. */
    public long turn() {
        inTurn = true;
        long startNanos = host.clock().nanos();
        chores.check();
        answered = requests.serveReady();
        long servedNanos = runner.readTime();
        timers.runDue(servedNanos);
        // Chores get as long as the clients had, so that no load can starve them.
        long waitNanos = chores.work(Math.max(MIN_SLICE_NANOS, Math.min(servedNanos - startNanos, MAX_SLICE_NANOS)));
        blocking.serveReady();
        commitPoint.commit();
        inTurn = false;
        if (requests.hasWork() || clients.hasLeftovers()) {
            answered = false;
            return 0;
        }
        return Math.min(waitNanos, timers.nanosUntilNext(servedNanos));
    }

    /** Whether the last turn ran requests, and only chores may be waiting for the next. */
    public boolean hasJustAnswered() {
        return answered;
    }

    /**
     * For a command that holds the engine for long, and has raised {@link Obstacle#BUSY}: answers the other clients,
     * so that one of them can end it.
     */
    public void serveWhileBusy() {
        host.network().poll(0);
        requests.serveOthers();
        commitPoint.commit();
    }

    /**
     * Between turns, for a wall clock that a test has moved ahead by this much: expires what is due, and then ends the
     * timeouts that the skipped time has used up.
     */
    public void catchUp(long skippedMillis) {
        expireDue();
        timers.shortenTimeouts(skippedMillis);
        timers.runDue(runner.readTime());
        // A pause may just have ended.
        expireDue();
        commitPoint.commit();
    }

    public void close() {
        List.copyOf(clients.all()).forEach(clients::close);
        lifecycle.close(inTurn);
        keyspace.close();
    }

    /** What {@code used_memory} says. Buffers do not count for {@code maxmemory}: evictions would only fill them. */
    public long memoryBytes() {
        return reclaimer.usedBytes()
                + budget.featureBytes()
                + keyspace.journal().memoryBytes()
                + clients.all().stream().mapToLong(Client::memoryBytes).sum();
    }

    public Config config() {
        return config;
    }

    public Host host() {
        return host;
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    public CommandTable commands() {
        return commands;
    }

    public Obstacles obstacles() {
        return obstacles;
    }

    public Clients clients() {
        return clients;
    }

    public Pause pause() {
        return pause;
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    public CommandRunner runner() {
        return runner;
    }

    public Blocking blocking() {
        return blocking;
    }

    public Watches watches() {
        return watches;
    }

    public PubSub pubSub() {
        return pubSub;
    }

    public KeyEvents keyEvents() {
        return keyEvents;
    }

    public CommitPoint commitPoint() {
        return commitPoint;
    }

    public Waits waits() {
        return waits;
    }

    public MemoryBudget budget() {
        return budget;
    }

    public Reclaimer reclaimer() {
        return reclaimer;
    }

    public WholeUnits wholeUnits() {
        return wholeUnits;
    }

    public Timers timers() {
        return timers;
    }

    public Chores chores() {
        return chores;
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public Stats stats() {
        return stats;
    }

    public Info info() {
        return info;
    }

    public String runId() {
        return runId;
    }

    public FunctionLibraries functionLibraries() {
        return Objects.requireNonNull(functionLibraries);
    }

    public void useFunctionLibraries(FunctionLibraries libraries) {
        functionLibraries = libraries;
    }

    private void expireDue() {
        runner.readTime();
        keyspace.sweeper().hurry();
        TimeSlice slice = new TimeSlice(host.clock());
        long waitNanos;
        do {
            waitNanos = keyspace.sweep(slice.lasting(MIN_SLICE_NANOS));
        } while (waitNanos == 0);
        blocking.serveReady();
    }

    private long tidy(TimeSlice time) {
        untidy = untidy && keyspace.tidy(time);
        return untidy ? 0 : TimeSlice.IDLE;
    }
}
