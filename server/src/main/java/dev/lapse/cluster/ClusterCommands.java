package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.command.server.AbsentFeatures;
import dev.lapse.command.server.SlotCommands;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.MemberAddress;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.journal.Journal;
import dev.lapse.quorum.Quorum;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The {@code CLUSTER} commands that change the cluster, and those that shards send each other. */
final class ClusterCommands {
    private final Engine engine;
    private final Quorum quorum;
    private final Shard shard;
    private final Changes changes;
    private final Routing routing;
    private final Neighbours neighbours;
    private final List<ShardLink> introductions = new ArrayList<>();

    ClusterCommands(Cluster.Parts parts) {
        this.engine = parts.engine();
        this.quorum = parts.quorum();
        this.shard = parts.shard();
        this.changes = parts.changes();
        this.routing = parts.routing();
        this.neighbours = parts.neighbours();
    }

    void declare(Family cluster, Imports imports) {
        cluster.administers("meet host port", "Joins this empty shard to the cluster of that member.", this::meet)
                .with(Flag.NO_MULTI);
        cluster.administers(
                        "moveslots shard first last [first last ...]",
                        "Begins to give slots to another shard.",
                        this::moveSlots)
                .with(Flag.NO_MULTI);
        cluster.administers("leave", "Takes this shard, which has no slots, out of the cluster.", this::leave)
                .with(Flag.NO_MULTI);
        cluster.administers(
                        "dropimport giver [FORCE]",
                        "Drops the keys that were arriving from a shard that is gone.",
                        call -> dropImport(call, imports))
                .with(Flag.NO_MULTI);
        cluster.administers(
                "exchange [map]", "Between shards: takes a map, and reports on this shard.", this::exchange);
        cluster.administers(
                        "import giver receiver attempt step body [shift]",
                        "Between shards: the next step of a move.",
                        imports::take)
                .with(Flag.NO_MULTI);
        cluster.administers("deliver channel message", "Between shards: publishes in this shard alone.", this::deliver)
                .with(Flag.MAY_REPLICATE);
        for (String name : AbsentFeatures.CLUSTER_ADMINISTRATION.split(" ", -1)) {
            if (engine.commands().named("cluster|" + name) == null) {
                cluster.administers(name, "Refused: see 'lapse cluster' and 'lapse quorum'.", call -> {
                            throw new ErrorReply(
                                    "ERR CLUSTER " + name.toUpperCase(Locale.ROOT)
                                            + " is not for Lapse. Use 'lapse cluster' for shards and slots, and 'lapse quorum' for members");
                        })
                        .arity(-2);
            }
        }
    }

    /** In every turn. */
    void poll() {
        if (!introductions.isEmpty()) {
            introductions.forEach(ShardLink::poll);
            introductions.removeIf(ShardLink::isLost);
        }
    }

    static <T> T parsed(Bytes text, Function<String, T> parser) {
        try {
            return parser.apply(text.toString());
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw ErrorReply.syntax();
        }
    }

    private void meet(Call call) {
        MemberAddress member = new MemberAddress(call.arg(2).toString(), (int) call.integer(3, 1, 65_535), 0);
        Suspension waiting = call.suspend();
        ShardLink link = new ShardLink(engine.host(), engine.config(), member);
        introductions.add(link);
        link.ask(
                answer -> {
                    link.close();
                    changes.make(() -> join(answer), error -> {
                        if (shard.state() != null && !shard.requireState().isCopying()) {
                            routing.resume();
                        }
                        answer(waiting, error);
                        neighbours.exchange();
                    });
                },
                "CLUSTER",
                "EXCHANGE");
    }

    private @Nullable Change join(ShardLink.Answer answer) {
        ShardState state = shard.requireState();
        SlotMap theirs = mapIn(answer, state);
        boolean known = theirs.clusterId().equals(state.map().clusterId());
        if (known && !state.own().left()) {
            return null;
        }
        if (!known && state.map().shards().size() > 1 && !state.own().left()) {
            throw new ErrorReply("ERR This shard belongs to another cluster");
        }
        if (state.move() != null || shard.arriving() != null) {
            throw new ErrorReply("TRYAGAIN This shard takes part in a move");
        }
        long keys = engine.keyspace().database(0).counts().live()
                + engine.keyspace().database(0).counts().ghosts();
        if (keys > 0 || !theirs.slotsOf(state.id()).isEmpty()) {
            throw new ErrorReply("ERR This shard is not empty: it has " + keys + " keys");
        }
        // It is empty now, and has to be when the change is applied.
        routing.pause(SlotSet.ALL);
        SlotMap map = known ? state.map().merging(theirs, state.id(), SlotSet.NONE) : theirs;
        ShardRecord own = state.own().following(quorum.status(), false);
        return Change.of(state.with(map.with(own)));
    }

    private static SlotMap mapIn(ShardLink.Answer answer, ShardState state) {
        try {
            if (answer.error() == null) {
                return Report.parse(answer.words(), state.map()).map();
            }
            throw new ErrorReply("ERR Cannot meet that member: " + answer.error());
        } catch (IllegalArgumentException e) {
            throw new ErrorReply("ERR Cannot meet that member: " + e.getMessage());
        }
    }

    private void moveSlots(Call call) {
        if (call.count() % 2 == 0) {
            throw ErrorReply.syntax();
        }
        ShardState.Move move = new ShardState.Move(
                new SlotSet(SlotCommands.ranges(call, 3)), call.arg(2).toString(), false);
        change(call, state -> {
            ShardRecord receiver = state.map().shard(move.receiver());
            if (receiver == null || receiver.left() || receiver.id().equals(state.id())) {
                throw new ErrorReply("ERR That is not another shard of this cluster");
            }
            if (state.move() != null
                    || shard.arriving() != null
                    || !shard.transfer().isIdle()) {
                throw new ErrorReply("TRYAGAIN This shard takes part in another move");
            }
            move.slots().stream()
                    .filter(slot -> !shard.slots().has(slot))
                    .findFirst()
                    .ifPresent(slot -> {
                        throw new ErrorReply("ERR Slot " + slot + " is not this shard's");
                    });
            // An expiry in any other slot would write to it during the pause.
            if (move.slots().hasKey(state.feedKey()) && !move.slots().equals(shard.slots())) {
                throw new ErrorReply("ERR Slot " + Slot.of(state.feedKey())
                        + " has this shard's expiry feed, and moves only with its last slots");
            }
            return state.with(move, "");
        });
    }

    private void leave(Call call) {
        change(call, state -> {
            if (!shard.slots().isEmpty() || state.move() != null || shard.arriving() != null) {
                throw new ErrorReply("ERR This shard still has slots, or takes part in a move");
            }
            return state.with(state.map().with(state.own().following(quorum.status(), true)));
        });
    }

    private void dropImport(Call call, Imports imports) {
        boolean forced = call.count() == 4 && call.arg(3).is("FORCE");
        if (call.count() > 3 && !forced) {
            throw ErrorReply.syntax();
        }
        String giver = call.arg(2).toString();
        Suspension waiting = call.suspend();
        changes.make(() -> imports.drop(giver, forced), error -> answer(waiting, error));
    }

    private void exchange(Call call) {
        ShardState state = shard.requireState();
        if (!shard.isLogged()) {
            throw new ErrorReply("TRYAGAIN This shard is starting");
        }
        if (call.count() > 2 && !call.arg(2).toString().equals(state.map().toString())) {
            neighbours.hear(parsed(call.arg(2), SlotMap::parse));
        }
        Report.of(state, engine.keyspace(), engine.config().get(ExpirySettings.COUNTED_PREFIXES))
                .writeTo(call.reply());
    }

    /** A shard that does not know the primary yet sends it to any member. */
    private void deliver(Call call) {
        if (engine.keyspace().role().primary() != null) {
            neighbours.send(
                    shard.requireState().own().following(quorum.status(), false),
                    "CLUSTER",
                    "DELIVER",
                    call.arg(2),
                    call.arg(3));
        } else if (!engine.keyspace().isReplica()) {
            engine.pubSub().publish(call.arg(2), call.arg(3));
            engine.keyspace()
                    .journal()
                    .in(0, Journal.REPLICAS)
                    .add("PUBLISH")
                    .add(call.arg(2))
                    .add(call.arg(3));
        }
        call.reply().ok();
    }

    private void change(Call call, UnaryOperator<ShardState> change) {
        Suspension waiting = call.suspend();
        changes.make(
                () -> {
                    // By the map that clients are shown, which may have a shard that the log is yet to get.
                    ShardState state = shard.requireState();
                    return Change.of(change.apply(state.with(neighbours.latestMap(state))));
                },
                error -> answer(waiting, error));
    }

    private static void answer(Suspension waiting, @Nullable String error) {
        if (error == null) {
            waiting.resume(Reply::ok);
        } else {
            waiting.fail(error);
        }
    }
}
