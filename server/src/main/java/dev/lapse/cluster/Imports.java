package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.memory.Reclaimer;
import dev.lapse.keyspace.Timeline;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The receiving primary's side of a move. It keeps a sealed import until the giver has replaced it, completed it, or been seen to
 * give it up: the giver may have released the slots, and then this is the only copy of their keys.
 */
record Imports(Shard shard, Changes changes, Neighbours neighbours, Reclaimer reclaimer) {
    static final String READY = "ready";

    /** More than any two clocks differ by, and little enough that no deadline overflows. */
    private static final long MAX_SHIFT_MILLIS = 1L << 42;

    /** Longer than a giver takes to fail over or restart. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

    private static final Logger LOG = LoggerFactory.getLogger(Imports.class);
    private static final Change DROP = new Change(Change.Kind.DROP, List.of(), Bytes.EMPTY);

    enum Step {
        BEGIN,
        SNAPSHOT,
        EFFECTS,
        SEAL,
        TIME,
        ADOPT
    }

    /**
     * {@code CLUSTER IMPORT giver receiver attempt step body [shift]}. The answer says whether it is ready for the next step,
     * and the time. Only a primary gives it: a follower's time may be seconds behind the one that it would lead with.
     */
    void take(Call call) {
        String giver = call.arg(2).toString();
        long attempt = call.integer(4);
        Step step = Stream.of(Step.values())
                .filter(each -> call.arg(5).is(each.name()) && call.count() == (each == Step.ADOPT ? 8 : 7))
                .findFirst()
                .orElseThrow(ErrorReply::syntax);
        if (!call.arg(3).toString().equals(shard.requireState().id())) {
            throw new ErrorReply("ERR Another shard has the receiver's address");
        }
        Bytes body = call.arg(6).copy();
        long shiftMillis = step == Step.ADOPT ? call.integer(7, -MAX_SHIFT_MILLIS, MAX_SHIFT_MILLIS) : 0;
        Timeline timeline = call.keyspace().timeline();
        Suspension waiting = call.suspend();
        changes.make(
                () -> switch (step) {
                    case BEGIN -> begin(giver, attempt, ClusterCommands.parsed(body, SlotSet::parse));
                    case ADOPT -> adopt(giver, attempt, ClusterCommands.parsed(body, SlotMap::parse), shiftMillis);
                    case SNAPSHOT -> add(requireSound(giver, attempt), Change.Kind.SNAPSHOT, body);
                    case EFFECTS -> add(requireSound(giver, attempt), Change.Kind.EFFECTS, body);
                    case SEAL -> seal(requireSound(giver, attempt));
                    case TIME -> null;
                },
                error -> {
                    Import arriving = shard.arriving();
                    boolean ready = arriving != null
                            && (step == Step.SEAL
                                    ? arriving.isSealed()
                                    : arriving.isWithin(Export.LAST_BYTES)
                                            && shard.transfer().isIdle());
                    if (error == null) {
                        waiting.resume(reply ->
                                reply.array(2).bulk(ready ? READY : "busy").bulk(timeline.micros()));
                    } else {
                        waiting.fail(error);
                    }
                });
    }

    /** Null unless the present import will never be completed, or its giver is away and still has the slots. */
    @Nullable
    Change dropIfGivenUp() {
        Import arriving = shard.arriving();
        if (arriving == null) {
            return null;
        }
        // No giver releases slots before the seal, and one that comes back begins again.
        if (!arriving.isSealed() && neighbours.isSilent(arriving.giver) && arriving.idleNanos() > PATIENCE_NANOS) {
            LOG.warn("Dropping the copy of slots {}: shard {} does not answer", arriving.slots, arriving.giver);
            return DROP;
        }
        Report giver = neighbours.reportOf(arriving.giver);
        boolean givenUp = giver != null
                && giver.attempts() >= arriving.attempt
                && (giver.attempts() > arriving.attempt || !giver.moving());
        return givenUp ? DROP : null;
    }

    /** For an operator who knows that the giver is gone. */
    Change drop(String giver, boolean forced) {
        Import arriving = shard.arriving();
        if (arriving == null || !arriving.giver.equals(giver)) {
            throw new ErrorReply("ERR This shard is not receiving slots from that one");
        }
        if (!neighbours.isSilent(giver)) {
            throw new ErrorReply("ERR That shard has answered within 3 s, and will finish the move or give it up");
        }
        if (arriving.isSealed() && !forced) {
            throw new ErrorReply("ERR That shard may have released slots " + arriving.slots
                    + ", and then this is the only copy of their keys. Add FORCE if it will never run again");
        }
        LOG.warn("Dropping the copy of slots {} from shard {}, as a client has asked", arriving.slots, giver);
        return DROP;
    }

    private Change begin(String giver, long attempt, SlotSet slots) {
        ShardState state = shard.requireState();
        Import arriving = shard.arriving();
        if (state.move() != null
                || (arriving != null && !(arriving.giver.equals(giver) && arriving.attempt < attempt))) {
            throw new ErrorReply("TRYAGAIN This shard takes part in another move");
        }
        if (state.own().left()
                || giver.equals(state.id())
                || state.map().shard(giver) == null
                || slots.stream().anyMatch(shard.slots()::has)) {
            throw new ErrorReply("ERR This shard does not expect those slots from that one");
        }
        return new Change(Change.Kind.BEGIN, List.of(giver, String.valueOf(attempt), slots.toString()), Bytes.EMPTY);
    }

    private static @Nullable Change add(Import arriving, Change.Kind kind, Bytes body) {
        if (arriving.isSealed() || (kind == Change.Kind.SNAPSHOT && arriving.hasWholeSnapshot())) {
            throw new ErrorReply("ERR That step of the move is over");
        }
        return body.isEmpty() && arriving.hasWholeSnapshot() ? null : new Change(kind, List.of(), body);
    }

    /** An adoption stops each member that cannot have the keys, so it must first be known that one can. */
    private static @Nullable Change seal(Import arriving) {
        return arriving.isWithin(0) ? new Change(Change.Kind.SEAL, List.of(), Bytes.EMPTY) : null;
    }

    /** A giver that did not hear the answer asks again, and by then the slots may even have moved on. */
    private @Nullable Change adopt(String giver, long attempt, SlotMap map, long shiftMillis) {
        Import arriving = shard.arriving();
        ShardState state = shard.requireState();
        if (arriving == null || !arriving.giver.equals(giver) || arriving.attempt != attempt) {
            if (!state.map().hasCaughtUpWith(map, state.id())) {
                throw new ErrorReply("ERR This shard does not have the keys of those slots");
            }
            return null;
        }
        ShardState next = state.with(state.map().merging(map, state.id(), arriving.slots));
        if (!arriving.isSealed() || !arriving.slots.stream().allMatch(next.map().slotsOf(state.id())::has)) {
            throw new ErrorReply("ERR Those slots have not been released to this shard");
        }
        return new Change(
                Change.Kind.ADOPT,
                List.of(String.valueOf(shiftMillis)),
                Change.of(next).body());
    }

    private Import requireSound(String giver, long attempt) {
        Import arriving = shard.arriving();
        if (arriving == null || !arriving.giver.equals(giver) || arriving.attempt != attempt) {
            throw new ErrorReply("ERR That attempt at a move is over");
        }
        if (arriving.failure() != null || reclaimer.isExhausted()) {
            throw new ErrorReply("OOM The receiver cannot take the keys: "
                    + Objects.requireNonNullElse(arriving.failure(), "its memory is full"));
        }
        return arriving;
    }
}
