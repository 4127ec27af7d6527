package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.bytes.Slot;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Transaction;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.Router;
import dev.lapse.engine.pubsub.Topics;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.keyspace.Role;
import dev.lapse.quorum.Quorum;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Serves a request here, sends it elsewhere, or has it wait. It waits where the answer is about to change: for a slot that is
 * changing hands, and on a follower during an election. Many clients give up on an error in place of trying again.
 */
final class Routing implements Router {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(2500);

    /** How much of a client's input has waited too long. */
    private static final class Lateness {
        long bytes;
    }

    private record Wait(long bytes, long deadlineNanos) {}

    private final Engine engine;
    private final Role role;
    private final Quorum quorum;
    private final Shard shard;
    private final Changes changes;
    private final Neighbours neighbours;
    private final KeySlots keySlots = new KeySlots();
    private final Map<Client, Wait> waits = new LinkedHashMap<>();
    private SlotSet paused = SlotSet.NONE;

    Routing(Engine engine, Quorum quorum, Shard shard, Changes changes, Neighbours neighbours) {
        this.engine = engine;
        this.role = engine.keyspace().role();
        this.quorum = quorum;
        this.shard = shard;
        this.changes = changes;
        this.neighbours = neighbours;
        engine.blocking().holdKeys(this::isHeld);
    }

    @Override
    public boolean route(Client client, Command command, int flags, Request request) {
        Transaction executed = command.has(Flag.COMPOUND) && command.has(Flag.NOT_QUEUED) ? client.transaction() : null;
        int slot = keySlots.of(command, request);
        boolean touchesAll = touchesAllKeys(command);
        for (int i = 0; executed != null && i < executed.queued().size(); i++) {
            Transaction.Queued queued = executed.queued().get(i);
            slot = keySlots.with(slot, queued.command(), queued.request());
            touchesAll |= touchesAllKeys(queued.command());
        }
        if (slot == KeySlots.SEVERAL) {
            throw new ErrorReply("CROSSSLOT Keys in request don't hash to the same slot");
        }
        if (slot == KeySlots.NO_KEYS || command.has(Flag.WRITE)) {
            refuseOtherDatabases(command, request);
        }
        if ((touchesAll || (slot == KeySlots.NO_KEYS && command.has(Flag.COMPOUND))) && areSlotsChanging(touchesAll)) {
            return await(client, "TRYAGAIN Slots are changing hands");
        }
        if (slot == KeySlots.NO_KEYS || command.name().equals("sunsubscribe")) {
            return true;
        }
        return (!role.isReplica() && shard.slots().has(slot) && !paused.has(slot))
                || routeElsewhere(client, command, flags, slot);
    }

    @Override
    public void checkInScript(@Nullable Call script, Command command, Request request) {
        int slot = keySlots.of(command, request);
        if (slot == KeySlots.SEVERAL) {
            throw new ErrorReply("ERR Command '" + command.fullName()
                    + "' in script attempted to access keys that don't hash to the same slot");
        }
        refuseOtherDatabases(command, request);
        if (touchesAllKeys(command) && areSlotsChanging(true)) {
            throw new ErrorReply("TRYAGAIN Slots are changing hands");
        }
        if (slot != KeySlots.NO_KEYS && (!shard.slots().has(slot) || paused.has(slot))) {
            throw new ErrorReply("ERR Script attempted to access a non local key in a cluster node");
        }
        if (slot != KeySlots.NO_KEYS
                && script != null
                && keySlots.with(slot, script.command(), script.request()) != slot) {
            throw new ErrorReply("ERR Script attempted to access keys that do not hash to the same slot");
        }
    }

    @Override
    public void published(Bytes channel, Bytes message) {
        ShardState state = shard.requireState();
        List<ShardRecord> others = state.map().shards().stream()
                .filter(other -> !other.id().equals(state.id()))
                .toList();
        if (!others.isEmpty()) {
            List<Bytes> kept = List.of(channel.copy(), message.copy());
            // At the unit's end, since it may be taken back until then, and once it is committed.
            engine.keyspace()
                    .journal()
                    .beforeUnitEnds(() -> engine.commitPoint().whenSafe(safe -> {
                        if (safe) {
                            others.forEach(
                                    other -> neighbours.send(other, "CLUSTER", "DELIVER", kept.get(0), kept.get(1)));
                        }
                    }));
        }
    }

    @Override
    public void passOn(Bytes channel, Bytes message) {
        if (role.primary() == null) {
            throw Quorum.down(engine.config(), "an election is under way");
        }
        neighbours.send(shard.requireState().own().following(quorum.status(), false), "PUBLISH", channel, message);
    }

    /** On the primary: nothing touches these slots' keys until {@link #resume}, expiry and eviction included. */
    void pause(SlotSet slots) {
        paused = slots;
        engine.keyspace().holdRemovals();
    }

    void resume() {
        if (!paused.isEmpty()) {
            paused = SlotSet.NONE;
            engine.keyspace().releaseRemovals();
            engine.blocking().retryHeldKeys();
            reconsider();
        }
    }

    /** Has those who wait judged again. They keep their deadlines. */
    void reconsider() {
        waits.entrySet().removeIf(wait -> {
            Client client = wait.getKey();
            boolean late = engine.host().clock().nanos() - wait.getValue().deadlineNanos() >= 0;
            if (late) {
                client.attachment(Lateness.class, Lateness::new).bytes =
                        wait.getValue().bytes();
            }
            if (client.isHeld()) {
                client.wake();
            }
            return late || !client.isHeld();
        });
    }

    /** Sends those who are blocked on, or subscribed to, another shard's slots there, once that serves them. */
    void redirectListeners() {
        ShardState state = shard.requireState();
        Function<Bytes, @Nullable String> redirection = key -> {
            int slot = Slot.of(key);
            return shard.slots().has(slot) || isChangingHands(state, slot)
                    ? null
                    : moved(slot, state.map().ownerOf(slot).primary().forClients());
        };
        engine.blocking().fail(redirection);
        Topics topics = engine.pubSub().shardChannels();
        for (Bytes channel : topics.all().stream()
                .filter(name -> redirection.apply(name) != null)
                .toList()) {
            for (Client client : List.copyOf(topics.subscribersOf(channel))) {
                topics.unsubscribe(client, channel);
                client.push(out -> out.push(3)
                        .bulk("sunsubscribe")
                        .bulk(channel)
                        .integer(topics.of(client).size()));
            }
        }
    }

    private boolean routeElsewhere(Client client, Command command, int flags, int slot) {
        ShardState state = shard.requireState();
        String trouble = quorum.trouble();
        if (paused.has(slot) || isChangingHands(state, slot)) {
            return await(client, "TRYAGAIN Slot " + slot + " is changing hands");
        }
        if (!shard.slots().has(slot)) {
            throw new ErrorReply(moved(
                    slot, neighbours.latestMap(state).ownerOf(slot).primary().forClients()));
        }
        boolean writes = Flag.WRITE.isIn(flags) || (Flag.MAY_REPLICATE.isIn(flags) && command.has(Flag.PUBSUB));
        if (!writes && (client.session().readsFromReplica || command.has(Flag.PUBSUB))) {
            return true;
        }
        PrimaryAddress primary = role.primary();
        if (primary != null) {
            throw new ErrorReply(moved(slot, primary));
        }
        return await(
                client,
                Quorum.down(engine.config(), trouble == null ? "an election is under way" : trouble)
                        .text());
    }

    private boolean await(Client client, String error) {
        if (client.bytesThroughRequest() <= client.attachment(Lateness.class, Lateness::new).bytes) {
            throw new ErrorReply(error);
        }
        Wait earlier = waits.get(client);
        if (earlier == null || earlier.bytes() < client.bytesThroughRequest()) {
            waits.put(
                    client,
                    new Wait(client.receivedBytes(), engine.host().clock().nanos() + PATIENCE_NANOS));
        }
        return false;
    }

    /** A flush must fall on the same side of a change of slots on every member, and the primary runs it before it is logged. */
    private boolean areSlotsChanging(boolean toFlush) {
        return !paused.isEmpty() || (toFlush && changes.isAwaitingCommit());
    }

    /** Also after the release, or a blocked reader would take the key for deleted. */
    private boolean isHeld(Bytes key) {
        ShardState state = shard.state();
        return (!paused.isEmpty() && paused.hasKey(key))
                || (state != null && state.move() != null && isChangingHands(state, Slot.of(key)));
    }

    private static boolean isChangingHands(ShardState state, int slot) {
        ShardState.Move move = state.move();
        return move != null && move.released() && move.slots().has(slot);
    }

    private static boolean touchesAllKeys(Command command) {
        return command.has(Flag.WRITE) && command.keySpecs().isEmpty();
    }

    private void refuseOtherDatabases(Command command, Request request) {
        boolean refused = switch (command.name()) {
            case "move", "swapdb" -> true;
            case "select" -> Numbers.parseLong(request.word(1)) > 0;
            case "populate" -> shard.slots().size() < Slot.COUNT;
            default -> false;
        };
        if (refused) {
            throw new ErrorReply("ERR " + command.name().toUpperCase(Locale.ROOT) + " is not allowed in cluster mode");
        }
    }

    private static String moved(int slot, PrimaryAddress owner) {
        return "MOVED " + slot + " " + owner;
    }
}
