package dev.lapse.engine;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.NoRoomException;
import dev.lapse.config.ServerSettings;
import dev.lapse.host.Clock;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Effect;
import dev.lapse.keyspace.Effects;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.store.ChunkPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs commands: from clients, from inside transactions and scripts, and from the primary's stream or the log. */
public final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    /** Pipelined commands share one reading of the wall clock, taken after they arrived, for at most this long. */
    private static final long SHARED_TIME_NANOS = 100_000;

    private final Engine engine;
    private final Keyspace keyspace;
    private final Effects effects;
    private final ChunkPool chunks;
    private final Clock clock;
    private Call[] callStack = {};
    private CallObserver[] observers = {};
    private boolean tracksLatency;
    private int depth;
    private long timeReadNanos;

    /** When the last command ended, which stands for when the next starts and saves a clock reading for each. */
    private long lastNanos;

    Dispatcher(Engine engine) {
        this.engine = engine;
        this.keyspace = engine.keyspace();
        this.effects = keyspace.effects();
        this.chunks = keyspace.memory().chunks();
        this.clock = engine.host().clock();
        chunks.guardWith(this::beforeUsing);
        engine.config().watch(ServerSettings.LATENCY_TRACKING, on -> tracksLatency = on);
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
    boolean mayRefuse(Client client) {
        return depth > 0 && callStack[depth - 1].client.equals(client) && callStack[depth - 1].mayBeRefused();
    }

    /** Reads the time for the commands that follow, unless one is running. Returns the monotonic time. */
    public long readTime() {
        if (depth == 0) {
            keyspace.readTime();
        }
        lastNanos = clock.nanos();
        timeReadNanos = lastNanos;
        return lastNanos;
    }

    /**
     * Runs a command from the primary or the log, which nothing may refuse and no one answers. Call {@link #readTime()}
     * before each batch. Returns the error if it failed, or if it was an {@code EXEC} in which any command did.
     */
    public @Nullable String replay(Client client, Request received) {
        Request request = NewerEffect.unwrap(received);
        client.failure = null;
        Command command = engine.commands().findForReplay(request);
        if (command == null) {
            reject(client, null, engine.commands().unknown(request));
        } else if (!command.accepts(request.count())) {
            reject(client, command, ErrorReply.wrongArity(command.fullName()));
        } else {
            client.profile().lastCommand = command;
            queueOrRun(client, command, command.flagsFor(request), request);
        }
        client.reply().buffer().clear(Short.MAX_VALUE);
        return client.failure;
    }

    /**
     * Runs a command inside the running one, with no checks, and returns its error if it failed. Its reply, or that
     * error, goes to the given client's {@link Client#reply()}.
     */
    public @Nullable String invoke(Client client, Command command, Request request) {
        lastNanos = clock.nanos();
        effects.keepWhole();
        String error = invoke(client, command, request, true);
        chunks.collect();
        return error;
    }

    /** Counts a request that was refused before it ran, and replies with the error. */
    public void reject(Client client, @Nullable Command command, ErrorReply error) {
        if (command != null) {
            command.stats().rejectedCalls++;
        }
        replyWithError(client, error.text());
        if (client.transaction != null) {
            client.transaction.doom();
        }
        giveUp(client);
    }

    void giveUp(Client client) {
        for (CallObserver observer : observers) {
            observer.gaveUp(client);
        }
    }

    public void replyWithError(Client client, String error) {
        client.reply().error(error);
        engine.stats().countError(error);
        if (client.failure == null) {
            client.failure = error;
        }
    }

    /** Runs, queues or refuses a client's request. Returns false if it has to wait for a pause to end. */
    boolean dispatch(Client client, @Nullable Command command, Request request) {
        if (lastNanos - timeReadNanos > SHARED_TIME_NANOS) {
            readTime();
        }
        Buffer replies = client.reply().buffer();
        int mark = replies.length();
        boolean wasReplica = client.kind() == Client.Kind.REPLICA;
        client.profile().lastCommand = command;
        if (command == null) {
            reject(client, null, engine.commands().unknown(request));
        } else if (!admitAndRun(client, command, request)) {
            return false;
        }
        Client.Profile profile = client.profile();
        if (profile.repliesOff || profile.repliesToSkip > 0 || wasReplica) {
            profile.repliesToSkip = Math.max(0, profile.repliesToSkip - 1);
            replies.truncate(mark);
        }
        releasePushes(client);
        return true;
    }

    /** Runs a blocked command again, now that one of its keys has changed. */
    void retry(Client client, Command command, Request request) {
        Objects.requireNonNull(client.suspension).answer(() -> runAsUnit(client, command, request));
        releasePushes(client);
    }

    private boolean admitAndRun(Client client, Command command, Request request) {
        Transaction transaction = client.transaction;
        boolean isExec = transaction != null && command.name().equals("exec");
        int flags = command.accepts(request.count()) ? command.flagsFor(request) : command.flags();
        if (transaction != null && isExec) {
            flags = transaction.flagsOfExec(flags);
        }
        try {
            engine.admission().check(client, command, flags, request);
        } catch (ErrorReply refusal) {
            reject(client, command, isExec ? abortTransaction(client, refusal) : refusal);
            return true;
        }
        if (engine.pause().holds(client, flags)) {
            return false;
        }
        queueOrRun(client, command, flags, request);
        return true;
    }

    private ErrorReply abortTransaction(Client client, ErrorReply cause) {
        client.setTransaction(null);
        engine.watches().clear(client);
        if (Redirection.isRedirect(cause)) {
            return cause;
        }
        return new ErrorReply(
                "EXECABORT Transaction discarded because of: " + cause.text().replaceFirst("^ERR ", ""));
    }

    private void queueOrRun(Client client, Command command, int flags, Request request) {
        Transaction transaction = client.transaction;
        if (transaction != null && !Flag.NOT_QUEUED.isIn(flags)) {
            transaction.add(command, flags, request);
            client.reply().status("QUEUED");
            return;
        }
        runAsUnit(client, command, request);
        if (depth == 0) {
            engine.blocking().serveReady();
        }
    }

    private void runAsUnit(Client client, Command command, Request request) {
        client.running = true;
        effects.beginUnit();
        if (command.has(Flag.COMPOUND)
                && client.kind() == Client.Kind.NORMAL
                && engine.wholeUnits().begin(client, request)) {
            runWholeOrNot(client, command, request);
        } else {
            invoke(client, command, request, false);
        }
        effects.endUnit();
        chunks.collect();
        client.running = false;
        client.profile().replicasPosition = effects.replicas().position();
        client.profile().logPosition = effects.log().position();
    }

    private void runWholeOrNot(Client client, Command command, Request request) {
        int mark = client.reply().buffer().length();
        Database selected = client.database();
        invoke(client, command, request, false);
        String refusal = engine.wholeUnits().end();
        if (refusal != null) {
            client.select(selected);
            client.reply().buffer().truncate(mark);
            client.reply().error(refusal);
        }
    }

    private @Nullable String invoke(Client client, Command command, Request request, boolean nested) {
        engine.commands().restoreName(command, request);
        Call call = push(client, command, request, nested);
        Actor outer = keyspace.actor();
        keyspace.actAs(actorOf(client, command));
        long startNanos = lastNanos;
        try {
            if (CallObserver.hearsStartOf(command) && !engine.blocking().isRetry()) {
                for (CallObserver observer : observers) {
                    observer.starting(call);
                }
            }
            String error = runHandler(call);
            lastNanos = clock.nanos();
            if (!engine.blocking().isWaiting(client)) {
                record(call, error != null || call.failed, lastNanos - startNanos);
            }
            return error;
        } finally {
            keyspace.actAs(outer);
            depth--;
        }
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
            if (!call.wasAdmitted() && call.command.has(Flag.WRITE)) {
                engine.wholeUnits().checkWrite(call);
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
            replyWithError(client, error);
        }
        if (keyspace.changes() != changesBefore && !call.gaveEffects && effects.areWanted()) {
            Effect effect = effects.in(database);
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
        engine.wholeUnits().noteRefusal();
        return MemoryBudget.refusal().text();
    }

    private void beforeUsing(long bytes) {
        if (depth > 0 && callStack[depth - 1].mayBeRefused() && !engine.budget().hasRoomToWork(bytes)) {
            throw new NoRoomException(bytes);
        }
    }

    private Call push(Client client, Command command, Request request, boolean nested) {
        if (depth == callStack.length) {
            Call[] deeper = Arrays.copyOf(callStack, depth + 1);
            deeper[depth] = new Call(engine);
            callStack = deeper;
        }
        Call call = callStack[depth++];
        call.client = client;
        call.command = command;
        call.request = request;
        call.nested = nested;
        call.gaveEffects = false;
        call.failed = false;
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
        return client.profile().noTouch && !command.name().equals("touch") ? Actor.QUIET_READER : Actor.READER;
    }

    private void record(Call call, boolean failed, long elapsedNanos) {
        if (callStack[0].client.kind() == Client.Kind.LOG) {
            return;
        }
        CommandStats stats = call.command.stats();
        stats.calls++;
        stats.nanos += elapsedNanos;
        stats.failedCalls += failed ? 1 : 0;
        if (tracksLatency) {
            stats.recordLatency(elapsedNanos);
        }
        engine.stats().commands++;
        for (CallObserver observer : observers) {
            observer.completed(call, elapsedNanos);
        }
    }

    private void releasePushes(Client client) {
        if (client.deferredPushes != null) {
            Bytes pushes = client.deferredPushes.buffer().view();
            client.deferredPushes = null;
            client.reply().buffer().put(pushes);
        }
    }
}
