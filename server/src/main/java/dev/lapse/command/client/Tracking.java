package dev.lapse.command.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.CallObserver;
import dev.lapse.engine.dispatch.KeyEvents;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.loop.TimeSlice;
import dev.lapse.resp.Reply;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Remembers which clients have read which keys, or listen to which prefixes, and tells them when those change. It hooks
 * into the engine only while someone is tracking, so it costs the others nothing.
 */
final class Tracking implements KeyEvents.Invalidator, CallObserver {
    private static final Bytes CHANNEL = Bytes.of("__redis__:invalidate");

    private record Listener(Client client, Bytes prefix) {}

    private final Engine engine;
    private final Map<Client, TrackingState> trackers = new LinkedHashMap<>();

    /** By id, so that a client that has gone is not kept alive. Oldest key first. */
    private final Map<Bytes, Set<Long>> readers = new LinkedHashMap<>();

    /** The prefixes' listeners, each with the keys that it has yet to be told of. */
    private final Map<Listener, Set<Bytes>> broadcasts = new LinkedHashMap<>();

    Tracking(Engine engine) {
        this.engine = engine;
        engine.clients().onReset(this::disable);
        engine.chores().add(this::forgetOldest);
        engine.commitPoint().addSender(this::broadcast);
        engine.info().add(Info.Section.CLIENTS, fields -> fields.add("tracking_clients", trackers.size()));
        engine.info().add(Info.Section.STATS, this::describe);
    }

    private void describe(Info.Fields fields) {
        long items = readers.values().stream().mapToLong(Set::size).sum();
        long prefixes =
                broadcasts.keySet().stream().map(Listener::prefix).distinct().count();
        fields.add("tracking_total_keys", readers.size())
                .add("tracking_total_items", items)
                .add("tracking_total_prefixes", prefixes);
    }

    TrackingState enable(Client client, Collection<Bytes> newPrefixes) {
        TrackingState state = client.attachment(TrackingState.class, () -> {
            client.onClose(() -> disable(client));
            return new TrackingState();
        });
        if (trackers.isEmpty()) {
            engine.runner().observe(this);
            engine.keyEvents().setInvalidator(this);
        }
        trackers.put(client, state);
        state.enabled = true;
        for (Bytes prefix : newPrefixes) {
            state.prefixes.add(prefix);
            broadcasts.putIfAbsent(new Listener(client, prefix), new LinkedHashSet<>());
        }
        return state;
    }

    void disable(Client client) {
        TrackingState state = trackers.remove(client);
        if (state == null) {
            return;
        }
        state.prefixes.forEach(prefix -> broadcasts.remove(new Listener(client, prefix)));
        state.prefixes.clear();
        state.enabled = false;
        state.excepted = false;
        if (trackers.isEmpty()) {
            engine.runner().stopObserving(this);
            engine.keyEvents().setInvalidator(null);
            readers.clear();
        }
    }

    @Override
    public void completed(Call call, long elapsedNanos) {
        Client client = engine.runner().currentClient();
        TrackingState state = client == null ? null : trackers.get(client);
        if (client == null || state == null) {
            return;
        }
        if (call.command().has(Flag.READONLY) && call.command().group() != Group.SCRIPTING && state.remembersReads()) {
            call.command().findKeys(call.request(), (index, use) -> remember(call.arg(index), client));
        }
        // An exception lasts for one command, or for the transaction that follows it.
        if (!call.isNested() && client.transaction() == null && !call.arg(0).is("CLIENT")) {
            state.excepted = false;
        }
    }

    @Override
    public void gaveUp(Client client) {
        TrackingState state = trackers.get(client);
        if (state != null && client.transaction() == null) {
            state.excepted = false;
        }
    }

    @Override
    public void changed(Bytes key) {
        broadcasts.forEach((listener, keys) -> {
            if (key.startsWith(listener.prefix()) && !isOwnChange(listener.client())) {
                keys.add(key.copy());
            }
        });
        invalidate(key);
    }

    @Override
    public void replaced() {
        trackers.forEach((client, state) -> send(client, state, Reply::nil));
        readers.clear();
    }

    private void remember(Bytes key, Client client) {
        readers.computeIfAbsent(key.copy(), absent -> new HashSet<>(2)).add(client.id());
    }

    private void invalidate(Bytes key) {
        Set<Long> ids = readers.remove(key);
        for (long id : ids == null ? Set.<Long>of() : ids) {
            Client client = engine.clients().withId(id);
            TrackingState state = client == null ? null : trackers.get(client);
            if (client != null && state != null && !state.broadcast && !isOwnChange(client)) {
                send(client, state, out -> out.array(1).bulk(key));
            }
        }
    }

    private boolean isOwnChange(Client client) {
        TrackingState state = trackers.get(client);
        return state != null && state.noLoop && client.equals(engine.runner().currentClient());
    }

    /** Sends each prefix's changes of this turn in one message. Only at the commit point are they all made. */
    private void broadcast() {
        broadcasts.forEach((listener, keys) -> {
            TrackingState state = trackers.get(listener.client());
            if (state != null && !keys.isEmpty()) {
                send(listener.client(), state, out -> out.bulks(keys));
                keys.clear();
            }
        });
    }

    private long forgetOldest(TimeSlice slice) {
        long limit = engine.config().get(ServerSettings.TRACKING_TABLE_MAX_KEYS);
        while (limit > 0 && readers.size() > limit) {
            invalidate(readers.keySet().iterator().next());
            if (slice.isOver()) {
                return 0;
            }
        }
        return TimeSlice.IDLE;
    }

    private void send(Client client, TrackingState state, Consumer<Reply> keys) {
        Client target = state.redirect == 0 ? client : engine.clients().withId(state.redirect);
        if (target == null) {
            state.redirectBroken = true;
            if (client.reply().isResp3()) {
                client.push(out -> out.push(2).bulk("tracking-redir-broken").integer(state.redirect));
            }
        } else if (target.reply().isResp3()) {
            target.push(out -> keys.accept(out.push(2).bulk("invalidate")));
        } else if (state.redirect != 0 && target.isSubscribed()) {
            target.push(out -> keys.accept(out.push(3).bulk("message").bulk(CHANNEL)));
        }
    }
}
