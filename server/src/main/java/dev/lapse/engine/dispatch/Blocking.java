package dev.lapse.engine.dispatch;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.client.Session;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.engine.table.Obstacles;
import dev.lapse.keyspace.Database;
import dev.lapse.loop.Lifecycle;
import dev.lapse.loop.Timers;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.resp.Request;
import dev.lapse.value.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The clients that wait for keys to have data.
 *
 * <p>A blocking handler tries, and if it finds nothing calls {@link #await}. After any command that changes one of the
 * keys, the same request is simply run again, for the longest waiter first. If it awaits again it keeps its place and
 * its deadline.
 */
public final class Blocking {
    static final class Waiter {
        final Client client;
        final Command command;
        final Request request;
        final ValueType<?> type;
        final boolean wakesOnLoss;
        final List<DatabaseKey> keys = new ArrayList<>();
        Timers.@Nullable Timer retryTimer;

        Waiter(Call call, ValueType<?> type, boolean wakesOnLoss) {
            this.client = call.client();
            this.command = call.command();
            this.request = call.request().copy();
            this.type = type;
            this.wakesOnLoss = wakesOnLoss;
        }
    }

    private final CommandRunner runner;
    private final Timers timers;
    private final Pause pause;
    private final Obstacles obstacles;
    private final Lifecycle lifecycle;
    private final Map<DatabaseKey, Set<Waiter>> waiters = new HashMap<>();
    private final Set<DatabaseKey> changed = new LinkedHashSet<>();
    private final Set<DatabaseKey> putOff = new LinkedHashSet<>();
    private Predicate<Bytes> held = key -> false;
    private int waitersForLoss;

    public Blocking(CommandRunner runner, Timers timers, Pause pause, Obstacles obstacles, Lifecycle lifecycle) {
        this.runner = runner;
        this.timers = timers;
        this.pause = pause;
        this.obstacles = obstacles;
        this.lifecycle = lifecycle;
    }

    /** Reads a timeout in seconds with a fraction, and returns milliseconds. 0 is for ever. */
    public static long timeoutFromSeconds(Call call, int index) {
        double seconds = call.decimal(index, "ERR timeout is not a float or out of range");
        return checked(call, (long) Math.ceil(seconds * 1000));
    }

    /** Reads a timeout in whole milliseconds. 0 is for ever. */
    public static long timeoutFromMillis(Call call, int index) {
        String error = "ERR timeout is not an integer or out of range";
        return checked(call, call.integer(index, Long.MIN_VALUE, Long.MAX_VALUE, error));
    }

    private static long checked(Call call, long millis) {
        if (millis < 0) {
            throw new ErrorReply("ERR timeout is negative");
        }
        if (millis > Long.MAX_VALUE - call.now()) {
            throw new ErrorReply("ERR timeout is out of range");
        }
        return millis;
    }

    /**
     * Parks a call that {@linkplain Call#mayWait may wait} until one of the keys changes and holds this type. At the
     * timeout it replies with a nil array. To change a word for the retries, use {@link Request#replace} first.
     *
     * @param wakesOnLoss whether to retry also when a key is deleted or takes another type
     */
    public void await(Call call, List<Bytes> keys, ValueType<?> type, long timeoutMillis, boolean wakesOnLoss) {
        await(call, keys, type, timeoutMillis, wakesOnLoss, 0);
    }

    /** The same for a call that time alone can satisfy: it is also retried after so long, unless that is 0. */
    public void await(
            Call call, List<Bytes> keys, ValueType<?> type, long timeoutMillis, boolean wakesOnLoss, long retryMillis) {
        call.awaitsKeys = true;
        if (call.waiter != null) {
            retryAfter(call.waiter, retryMillis);
            return;
        }
        Waiter waiter = new Waiter(call, type, wakesOnLoss);
        for (Bytes key : keys) {
            DatabaseKey place = new DatabaseKey(call.db(), key.copy());
            if (waiters.computeIfAbsent(place, absent -> new LinkedHashSet<>()).add(waiter)) {
                waiter.keys.add(place);
            }
        }
        waitersForLoss += wakesOnLoss ? 1 : 0;
        call.client()
                .suspend(timeoutMillis, reply -> timedOut(waiter, reply), () -> forget(waiter))
                .onFailure(() -> runner.endWait(waiter.client, waiter.command, true));
        retryAfter(waiter, retryMillis);
    }

    private void retryAfter(Waiter waiter, long millis) {
        if (waiter.retryTimer != null) {
            waiter.retryTimer.cancel();
        }
        waiter.retryTimer = millis == 0 ? null : timers.timeout(millis, () -> changed.add(waiter.keys.get(0)));
    }

    public int awaitedKeys() {
        return waiters.size();
    }

    public long keysAwaitedForLoss() {
        return waitersForLoss == 0
                ? 0
                : waiters.values().stream()
                        .filter(line -> line.stream().anyMatch(waiter -> waiter.wakesOnLoss))
                        .count();
    }

    /** Ends every wait, for a node that has become a replica, of this primary if that is known. */
    public void demote(@Nullable PrimaryAddress primary) {
        for (Waiter waiter :
                waiters.values().stream().flatMap(Set::stream).distinct().toList()) {
            Session session = waiter.client.session();
            Suspension suspension = Objects.requireNonNull(waiter.client.suspension());
            if (session.readsFromReplica && !waiter.command.has(Flag.WRITE)) {
                continue;
            }
            if (session.followsRedirects && primary != null) {
                suspension.fail(Redirection.to(primary));
            } else {
                suspension.failAsDemoted();
            }
        }
    }

    /** Serves no one who waits for such a key, until {@link #retryHeldKeys} finds it free. */
    public void holdKeys(Predicate<Bytes> which) {
        held = which;
    }

    public void retryHeldKeys() {
        changed.addAll(putOff);
        putOff.clear();
    }

    /** Ends the wait of each client for one of whose keys this gives an error. */
    public void fail(Function<Bytes, @Nullable String> errorFor) {
        for (DatabaseKey place : List.copyOf(waiters.keySet())) {
            String error = errorFor.apply(place.key());
            if (error != null) {
                for (Waiter waiter : List.copyOf(waiters.getOrDefault(place, Set.of()))) {
                    Objects.requireNonNull(waiter.client.suspension()).fail(error);
                }
            }
        }
    }

    /** Has the clients that wait for the key try again. A write to it does so by itself. */
    public void changed(Database database, Bytes key) {
        if (!waiters.isEmpty()) {
            DatabaseKey place = new DatabaseKey(database, key);
            if (waiters.containsKey(place) && !changed.contains(place)) {
                changed.add(place.owned());
            }
        }
    }

    void replaced(Database database) {
        waiters.keySet().stream()
                .filter(place -> place.database().equals(database))
                .forEach(changed::add);
    }

    public void serveReady() {
        while (!changed.isEmpty() && !pause.isActive() && !lifecycle.isStopped()) {
            Iterator<DatabaseKey> first = changed.iterator();
            DatabaseKey place = first.next();
            first.remove();
            if (held.test(place.key())) {
                putOff.add(place);
            } else {
                serve(place);
            }
        }
    }

    private void serve(DatabaseKey place) {
        List<Waiter> served = new ArrayList<>();
        for (Waiter waiter : waiters.getOrDefault(place, Set.of())) {
            ValueType<?> type = place.database().peekType(place.key());
            if (type == null && waitersForLoss == 0) {
                break;
            }
            // What is handed to a client that has gone is lost.
            boolean present = !waiter.client.isLeaving();
            if (present && (waiter.type.equals(type) || waiter.wakesOnLoss) && retry(waiter)) {
                served.add(waiter);
            }
        }
        for (Waiter waiter : served) {
            Objects.requireNonNull(waiter.client.suspension()).resume(alreadyWritten -> {});
        }
    }

    /** Returns whether the wait is over. */
    private boolean retry(Waiter waiter) {
        Client client = waiter.client;
        int mark = client.outbox().mark();
        boolean over = true;
        try {
            // Its user may have lost the right while it waited, and the log may have failed.
            client.principal().authorize(client, waiter.command, waiter.request);
            String failure = obstacles.errorOf(Obstacle.DISK_FAILING);
            if (failure != null && waiter.command.has(Flag.WRITE)) {
                throw new ErrorReply(failure);
            }
            over = !runner.runAsUnit(client, waiter.command, waiter.request, waiter);
        } catch (ErrorReply refusal) {
            runner.reject(client, waiter.command, refusal);
        }
        Objects.requireNonNull(client.suspension()).takeBackIfMuted(mark);
        client.outbox().appendDeferredPushes();
        return over;
    }

    private void timedOut(Waiter waiter, Reply reply) {
        runner.endWait(waiter.client, waiter.command, false);
        reply.nilArray();
    }

    private void forget(Waiter waiter) {
        retryAfter(waiter, 0);
        waitersForLoss -= waiter.wakesOnLoss ? 1 : 0;
        for (DatabaseKey place : waiter.keys) {
            waiters.computeIfPresent(place, (same, line) -> line.remove(waiter) && line.isEmpty() ? null : line);
        }
    }
}
