package dev.lapse.engine.dispatch;

import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.Config;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Transaction;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.engine.report.Stats;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandStats;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Flag;
import dev.lapse.host.Clock;
import dev.lapse.journal.Effect;
import dev.lapse.journal.Journal;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.store.ChunkPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a command's handler as a unit of the journal, or inside one, and turns what it throws into a reply. */
public final class CommandRunner {
    private static final Logger LOG = LoggerFactory.getLogger(CommandRunner.class);

    /** Pipelined commands share one reading of the wall clock, taken after they arrived, for at most this long. */
    private static final long SHARED_TIME_NANOS = 100_000;

    private static final int COPIED_BYTES_PER_EDIT = 1024;

    private final Stopwatch stopwatch;
    private final Keyspace keyspace;
    private final Journal journal;
    private final ChunkPool chunks;
    private final CommandTable commands;
    private final WholeUnits wholeUnits;
    private final Stats serverStats;
    private final Supplier<Call> newCall;
    private Call[] callStack = {};
    private CallObserver[] observers = {};

    private int depth;
    /** A write that finds nothing to change counts too: it may owe that to an earlier one. */
    private boolean unitWrites;

    private long timeReadNanos;

    public CommandRunner(
            Config config,
            Clock clock,
            Keyspace keyspace,
            CommandTable commands,
            WholeUnits wholeUnits,
            Stats stats,
            Supplier<Call> newCall) {
        this.stopwatch = new Stopwatch(config, clock);
        this.keyspace = keyspace;
        this.journal = keyspace.journal();
        this.chunks = keyspace.memory().chunks();
        this.commands = commands;
        this.wholeUnits = wholeUnits;
        this.serverStats = stats;
        this.newCall = newCall;
        chunks.guardWith(this::beforeUsing);
    }

    public void observe(CallObserver observer) {
        List<CallObserver> all = new ArrayList<>(List.of(observers));
        all.add(observer);
        observers = all.toArray(CallObserver[]::new);
    }

    public void stopObserving(CallObserver observer) {
        observers = Arrays.stream(observers)
                .filter(other -> !other.equals(observer))
                .toArray(CallObserver[]::new);
    }

    /** The client whose command is running, and not a script's stand-in. Null in background work. */
    public @Nullable Client currentClient() {
        return depth == 0 ? null : callStack[0].client;
    }

    /** Whether the innermost running command is this client's, and can still be refused memory. */
    public boolean mayRefuse(Client client) {
        return depth > 0 && callStack[depth - 1].client.equals(client) && callStack[depth - 1].mayBeRefused();
    }

    /** Reads the time for the commands that follow, unless one is running. Returns the monotonic time. */
    public long readTime() {
        if (depth == 0) {
            keyspace.readTime();
        }
        timeReadNanos = stopwatch.read();
        return timeReadNanos;
    }

    /**
     * Runs a command inside the running one, with no checks, and returns its error if it failed. Its reply, or that
     * error, goes to the given client's {@link Client#reply()}.
     */
    public @Nullable String invoke(Client client, Command command, Request request) {
        stopwatch.read();
        journal.keepWhole();
        String error = run(push(client, command, request, true));
        chunks.collect();
        return error;
    }

    /** Counts a request that was refused before it ran, and replies with the error. */
    public void reject(Client client, @Nullable Command command, ErrorReply error) {
        if (command != null) {
            command.stats().rejectedCalls++;
        }
        client.replyWithError(error.text());
        Transaction transaction = client.transaction();
        if (transaction != null) {
            transaction.doom();
        }
        giveUp(client);
    }

    private void giveUp(Client client) {
        for (CallObserver observer : observers) {
            observer.gaveUp(client);
        }
    }

    /** Counts a command whose wait has ended without its being run again. */
    void endWait(Client client, Command command, boolean failed) {
        command.stats().calls++;
        command.stats().failedCalls += failed ? 1 : 0;
        serverStats.commands++;
        giveUp(client);
    }

    void refreshTime() {
        if (stopwatch.lastReading() - timeReadNanos > SHARED_TIME_NANOS) {
            readTime();
        }
    }

    /** Returns whether the command now waits for keys. If it did so before, {@code waiter} is its place in line. */
    boolean runAsUnit(Client client, Command command, Request request, Blocking.@Nullable Waiter waiter) {
        int mark = client.outbox().mark();
        unitWrites = false;
        boolean journaled = journal.areWanted();
        boolean connected = client.kind() == Client.Kind.NORMAL;
        client.setRunning(true);
        journal.beginUnit();
        Call call = push(client, command, request, false);
        call.waiter = waiter;
        if (command.has(Flag.COMPOUND) && connected && wholeUnits.begin(client, request)) {
            runWholeOrNot(call, mark);
        } else {
            run(call);
        }

        journal.endUnit();
        chunks.collect();
        client.setRunning(false);
        if (journaled && unitWrites && connected && client.outbox().mark() > mark) {
            client.outbox().noteAcknowledgement(mark);
        }
        if (Flag.tellOfData(command.flags())) {
            client.outbox().noteDependence();
        }
        client.session().journalPosition = journal.position();
        client.session().replicationOffset = journal.replicas().position();
        return call.awaitsKeys;
    }

    private void runWholeOrNot(Call call, int mark) {
        Database selected = call.db();
        run(call);
        String refusal = wholeUnits.end();
        if (refusal != null) {
            call.client.select(selected);
            call.client.outbox().takeBack(mark);
            call.reply().error(refusal);
        }
    }

    /** Runs the call that was pushed last, and pops it. */
    private @Nullable String run(Call call) {
        Actor outer = keyspace.actor();
        keyspace.actAs(actorOf(call.client, call.command));
        long startNanos = stopwatch.lastReading();
        long effortBefore = effort();
        try {
            if (CallObserver.hearsStartOf(call.command) && !call.isRetry()) {
                for (CallObserver observer : observers) {
                    observer.starting(call);
                }
            }
            String error = runHandler(call);
            if (call.awaitsKeys || callStack[0].client.kind() == Client.Kind.LOG) {
                stopwatch.read();
            } else {
                count(call, error != null || call.failed, stopwatch.time(call, startNanos, effort() - effortBefore));
            }
            return error;
        } finally {
            keyspace.actAs(outer);
            depth--;
        }
    }

    /** Goes up with the work that shows in neither a request nor its reply. */
    private long effort() {
        return chunks.edits() + chunks.copiedBytes() / COPIED_BYTES_PER_EDIT + serverStats.pushes;
    }

    private @Nullable String runHandler(Call call) {
        Client client = call.client;
        int database = client.database().index();
        int mark = client.reply().buffer().length();
        call.replyStart = mark;
        long changesBefore = keyspace.changes();
        call.changesBefore = changesBefore;
        call.editsBefore = chunks.edits();
        call.handling = true;
        String error = null;
        try {
            if (call.command.has(Flag.WRITE)) {
                unitWrites = true;
                if (!call.wasAdmitted()) {
                    wholeUnits.checkWrite(call);
                }
            }
            call.command.handler.accept(call);
        } catch (ErrorReply e) {
            error = e.text();
        } catch (NoRoomException e) {
            error = refuseMemory(call, e);
        } catch (RuntimeException e) {
            LOG.error("Fault in {}", call.command.fullName(), e);
            error = "ERR internal error in '" + call.command.fullName() + "': see the server's log";
        }
        call.handling = false;
        if (error != null) {
            client.reply().buffer().truncate(mark);
            client.reply().buffer().shrink();
            client.replyWithError(error);
        }
        if (keyspace.changes() != changesBefore && !call.gaveEffects && journal.areWanted()) {
            Effect effect = journal.in(database);
            for (int i = 0; i < call.count(); i++) {
                effect.add(call.arg(i));
            }
        }
        return error;
    }

    private String refuseMemory(Call call, NoRoomException cause) {
        if (call.command.has(Flag.WRITE) && keyspace.changes() != call.changesBefore) {
            throw new OutOfMemoryError(cause.getMessage() + " in the middle of " + call.command.fullName());
        }
        wholeUnits.noteRefusal();
        return MemoryBudget.refusal().text();
    }

    private void beforeUsing(long bytes) {
        if (depth > 0 && callStack[depth - 1].mayBeRefused() && !wholeUnits.hasRoomToWork(bytes)) {
            throw new NoRoomException(bytes);
        }
    }

    private Call push(Client client, Command command, Request request, boolean nested) {
        commands.restoreName(command, request);
        if (depth == callStack.length) {
            Call[] deeper = Arrays.copyOf(callStack, depth + 1);
            deeper[depth] = newCall.get();
            callStack = deeper;
        }
        Call call = callStack[depth++];
        call.client = client;
        call.command = command;
        call.request = request;
        call.nested = nested;
        call.gaveEffects = false;
        call.failed = false;
        call.waiter = null;
        call.awaitsKeys = false;
        call.secretWords = 0;
        return call;
    }

    private Actor actorOf(Client client, Command command) {
        Client.Kind origin = client.kind() == Client.Kind.SCRIPT ? callStack[0].client.kind() : client.kind();
        if (origin == Client.Kind.PRIMARY || origin == Client.Kind.LOG) {
            return Actor.REPLAY;
        }
        if (command.has(Flag.WRITE) || command.has(Flag.MAY_REPLICATE)) {
            return Actor.WRITER;
        }
        return client.session().noTouch && !command.name().equals("touch") ? Actor.QUIET_READER : Actor.READER;
    }

    private void count(Call call, boolean failed, long elapsedNanos) {
        CommandStats stats = call.command.stats();
        stats.calls++;
        stats.failedCalls += failed ? 1 : 0;
        serverStats.commands++;
        for (CallObserver observer : observers) {
            observer.completed(call, elapsedNanos);
        }
    }
}
