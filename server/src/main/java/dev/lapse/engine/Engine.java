package dev.lapse.engine;

import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Slice;
import dev.lapse.store.Memory;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A server without its sockets, files or clock. One thread owns it and calls {@link #turn()} again and again.
 *
 * <p>A turn runs the requests that have arrived, gives each chore a slice, commits the effects to the log and the
 * replicas, and only then sends the replies. Features plug in commands, chores, timers, commit steps and INFO fields.
 */
public final class Engine {
    /** The heap of an empty server, mostly its command table: measured as what each further one adds to a JVM. */
    public static final long BASE_BYTES = 500 * 1024;

    private static final long MIN_SLICE_NANOS = 250_000;
    private static final long MAX_SLICE_NANOS = 3_000_000;
    private static final long TIDY_PERIOD_MILLIS = 100;

    private final Config config;
    private final Host host;
    private final String runId;
    private final Stats stats = new Stats();
    private final Info info = new Info();
    private final CommandTable commands = new CommandTable();
    private final Watches watches = new Watches();
    private final PubSub pubSub = new PubSub();
    private final KeyEvents keyEvents;
    private final Blocking blocking = new Blocking(this);
    private final Pause pause = new Pause(this);
    private final Admission admission = new Admission(this);
    private final List<Runnable> turnSteps = new ArrayList<>();
    private final List<Chore> chores = new ArrayList<>();
    private final List<BooleanSupplier> commitSteps = new ArrayList<>();
    private final List<Runnable> closeSteps = new ArrayList<>();
    private final Clients clients;
    private final Timers timers;
    private final Slice slice;
    private final Keyspace keyspace;
    private final MemoryGuard memoryGuard;
    private final MemoryBudget budget;
    private final WholeUnits wholeUnits;
    private final Dispatcher dispatcher;
    private final Requests requests;
    private Access access = new OpenAccess();
    private @Nullable FunctionLibraries functionLibraries;
    private boolean answered;
    private boolean untidy;
    private boolean stopped;
    private boolean inTurn;
    private volatile @Nullable WaitingShutdown waitingShutdown;

    public Engine(Config config, Host host) {
        this.config = config;
        this.host = host;
        keyEvents = new KeyEvents(this);
        runId = randomId();
        clients = new Clients(this);
        timers = new Timers(host.clock());
        slice = new Slice(host.clock());
        keyspace = new Keyspace(config, host.clock(), host.random(), new Memory(host.pages()), keyEvents);
        budget = new MemoryBudget(host.capacity(), keyspace, clients.buffers());
        memoryGuard = new MemoryGuard(this);
        wholeUnits = new WholeUnits(keyspace, budget, memoryGuard, pubSub);
        dispatcher = new Dispatcher(this);
        requests = new Requests(this);
        addChore(keyspace::sweep);
        addChore(memoryGuard::work);
        addChore(keyspace::freeGarbage);
        addChore(this::tidy);
        timers.every(TIDY_PERIOD_MILLIS, () -> untidy = true);
        timers.every(TIDY_PERIOD_MILLIS, budget::review);
        config.afterChange(
                ServerSettings.MAXMEMORY_CLIENTS, limit -> clients.buffers().review());
        timers.every(1000, clients::patrol);
        stats.onReset(keyspace.stats()::reset);
        stats.onReset(() ->
                commands.withSubcommands().forEach(command -> command.stats().reset()));
    }

    /** Does what there is to do, and returns the nanoseconds until it needs another turn if no input comes. */
    public long turn() {
        inTurn = true;
        long waitNanos = work();
        inTurn = false;
        return waitNanos;
    }

    /**
     * For {@link #close()}: whether a turn has thrown, as it does if the JVM really runs out of memory. A change may then be
     * half made, so nothing of that turn may be passed on. No one has heard of it, and the log is right as it stands.
     */
    public boolean hasFailed() {
        return inTurn;
    }

    private long work() {
        long startNanos = host.clock().nanos();
        turnSteps.forEach(Runnable::run);
        answered = requests.hasWork();
        if (answered) {
            requests.serveReady();
        }
        requests.closeHungUp();
        clients.forgetDeparted();
        long servedNanos = dispatcher.readTime();
        timers.runDue(servedNanos);
        // Chores get as long as the clients had, so that no load can starve them.
        long sliceNanos = Math.max(MIN_SLICE_NANOS, Math.min(servedNanos - startNanos, MAX_SLICE_NANOS));
        long waitNanos = Slice.IDLE;
        for (int i = 0; i < chores.size() && !stopped; i++) {
            waitNanos = Math.min(waitNanos, chores.get(i).work(slice.lasting(sliceNanos)));
        }
        blocking.serveReady();
        boolean committed = commit();
        if (requests.hasWork() || (committed && clients.hasLeftovers())) {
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
        commit();
    }

    /**
     * Between turns, for a wall clock that a test has moved ahead by this much: expires what is due, and then ends the
     * timeouts that the skipped time has used up.
     */
    public void catchUp(long skippedMillis) {
        expireDue();
        timers.shortenTimeouts(skippedMillis);
        timers.runDue(dispatcher.readTime());
        // A pause may just have ended.
        expireDue();
        commit();
    }

    /** From any thread. Null is for a shutdown that has been called off. */
    public void setWaitingShutdown(@Nullable WaitingShutdown shutdown) {
        waitingShutdown = shutdown;
    }

    public @Nullable WaitingShutdown waitingShutdown() {
        return waitingShutdown;
    }

    public boolean isBusy() {
        return admission.errorOf(Obstacle.BUSY) != null;
    }

    /** Adds a step to the start of each turn, ahead of its requests. */
    public void onTurn(Runnable step) {
        turnSteps.add(step);
    }

    public void addChore(Chore chore) {
        chores.add(chore);
    }

    /**
     * Adds a step to the commit point, after those added before. It passes effects on, and runs no command. If it
     * returns false the later steps and the replies wait for another turn.
     */
    public void onCommit(BooleanSupplier step) {
        commitSteps.add(step);
    }

    /** Adds a step to {@link #close()}, before those added earlier. */
    public void onClose(Runnable step) {
        closeSteps.add(0, step);
    }

    /** Asks whoever turns the engine to close it. No further request is run. */
    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    public void close() {
        List.copyOf(clients.all()).forEach(clients::close);
        closeSteps.forEach(Runnable::run);
        keyspace.close();
    }

    /** Forty hexadecimal digits, the form of run and replication ids. */
    public String randomId() {
        byte[] id = new byte[20];
        host.random().nextBytes(id);
        return HexFormat.of().formatHex(id);
    }

    public String runId() {
        return runId;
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

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    public Admission admission() {
        return admission;
    }

    public MemoryGuard memoryGuard() {
        return memoryGuard;
    }

    public MemoryBudget budget() {
        return budget;
    }

    public WholeUnits wholeUnits() {
        return wholeUnits;
    }

    public Clients clients() {
        return clients;
    }

    public Timers timers() {
        return timers;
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

    public Pause pause() {
        return pause;
    }

    public Stats stats() {
        return stats;
    }

    public Info info() {
        return info;
    }

    public Access access() {
        return access;
    }

    public void useAccess(Access access) {
        this.access = access;
    }

    public @Nullable FunctionLibraries functionLibraries() {
        return functionLibraries;
    }

    public void useFunctionLibraries(FunctionLibraries libraries) {
        functionLibraries = libraries;
    }

    Requests requests() {
        return requests;
    }

    boolean commit() {
        for (int i = 0; i < commitSteps.size(); i++) {
            if (!commitSteps.get(i).getAsBoolean()) {
                return false;
            }
        }
        clients.flush();
        return true;
    }

    private void expireDue() {
        dispatcher.readTime();
        keyspace.policy().hurry();
        long waitNanos;
        do {
            waitNanos = keyspace.sweep(slice.lasting(MIN_SLICE_NANOS));
        } while (waitNanos == 0);
        blocking.serveReady();
    }

    private long tidy(Slice time) {
        untidy = untidy && keyspace.tidy(time);
        return untidy ? 0 : Slice.IDLE;
    }
}
