package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Engine;
import dev.lapse.keyspace.SlotTransfer;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.snapshot.Spools;
import dev.lapse.quorum.Quorum;
import dev.lapse.quorum.SharedState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps a shard's state, and what follows from it for the keys, in step with the log. Every member does this alike. */
final class Shard implements SharedState {
    private final Engine engine;
    private final Spools spools;
    private final Quorum quorum;
    private final SlotTransfer transfer;
    private final List<Runnable> listeners = new ArrayList<>();
    private @Nullable ShardState state;
    private SlotSet slots = SlotSet.NONE;
    private @Nullable Import arriving;
    private boolean logged;

    Shard(Engine engine, Spools spools, Quorum quorum) {
        this.engine = engine;
        this.spools = spools;
        this.quorum = quorum;
        this.transfer = new SlotTransfer(engine.keyspace());
    }

    /** Null while this member has no data. */
    @Nullable
    ShardState state() {
        return state;
    }

    ShardState requireState() {
        if (state == null) {
            throw Quorum.down(engine.config(), String.valueOf(quorum.trouble()));
        }
        return state;
    }

    SlotSet slots() {
        return slots;
    }

    @Nullable
    Import arriving() {
        return arriving;
    }

    /** Whether the log has had a state yet. Until then it is that of a cluster of one, which each member makes up. */
    boolean isLogged() {
        return logged;
    }

    SlotTransfer transfer() {
        return transfer;
    }

    /** The listener runs after each change, in the order of their adding. */
    void onChange(Runnable listener) {
        listeners.add(listener);
    }

    @Override
    public void restore(String quorumId, Map<String, String> aux) {
        String text = aux.get(AUX);
        logged = text != null;
        state = text == null ? ShardState.alone(quorumId, quorum.self()) : ShardState.parse(text);
        quorum.history().breakAt(state.changedAtOffset());
        follow(state);
    }

    @Override
    public boolean prepare(Bytes encoded, TimeSlice slice) {
        Change change = Change.decode(encoded);
        if (change.kind() == Change.Kind.ADOPT) {
            return requireNonNull(arriving).advance(slice) && moveKeysUntil(transfer::isIdle, slice);
        }
        ShardState.Move move =
                change.kind() == Change.Kind.STATE ? change.state().move() : null;
        if (move == null || (move.released() && !requireState().isCopying())) {
            return true;
        }
        return moveKeysUntil(
                move.released() ? transfer::hasGathered : () -> transfer.isIdle() || transfer.isGathering(), slice);
    }

    @Override
    public void apply(Bytes encoded, long millis) throws IOException {
        Change change = Change.decode(encoded);
        switch (change.kind()) {
            case STATE -> enter(change.state());
            case BEGIN -> {
                dropImport();
                List<String> words = change.words();
                arriving = new Import(
                        engine,
                        spools.create(),
                        transfer,
                        words.get(0),
                        Long.parseLong(words.get(1)),
                        SlotSet.parse(words.get(2)));
            }
            case SNAPSHOT -> requireNonNull(arriving).addToSnapshot(change.body());
            case EFFECTS -> requireNonNull(arriving).addEffects(change.body());
            case SEAL -> requireNonNull(arriving).seal();
            case DROP -> dropImport();
            case ADOPT -> {
                requireNonNull(arriving).adopt(Long.parseLong(change.words().get(0)), millis);
                arriving = null;
                enter(change.state());
            }
        }
        listeners.forEach(Runnable::run);
    }

    @Override
    public boolean fitsSnapshot() {
        return arriving == null;
    }

    @Override
    public void toAux(BiConsumer<String, String> aux) {
        if (logged) {
            aux.accept(AUX, requireState().format());
        }
    }

    @Override
    public void drop() {
        dropImport();
        state = null;
        slots = SlotSet.NONE;
    }

    /** Loads the keys that arrive, and gathers or merges those that move. */
    long work(TimeSlice slice) {
        boolean more = arriving != null && !arriving.advance(slice);
        // Each key that moved would have to be written out at once, however far behind the disk is.
        more |= !transfer.isIdle() && !engine.keyspace().isSnapshotting() && !moveKeysUntil(() -> false, slice);
        return more ? 0 : TimeSlice.IDLE;
    }

    /** Returns whether the goal is reached, or there is nothing left to do. */
    private boolean moveKeysUntil(BooleanSupplier goal, TimeSlice slice) {
        while (!goal.getAsBoolean()) {
            boolean squeezed =
                    !engine.budget().hasReserve() && engine.keyspace().squeeze();
            if (!squeezed && !transfer.step()) {
                return true;
            }
            if (slice.isOver()) {
                return false;
            }
        }
        return true;
    }

    private void enter(ShardState next) {
        ShardState former = requireState();
        if (former.isCopying() && next.move() == null) {
            transfer.keepGathered();
        } else if (former.isCopying() && !next.isCopying()) {
            transfer.dropGathered();
        }
        boolean slotsChange = !next.map().slotsOf(next.id()).equals(slots);
        state = next.changedAt(slotsChange ? quorum.history().backlog().end() : former.changedAtOffset());
        if (slotsChange) {
            // Asynchronous replicas hear nothing of the keys that came or went, so they have to start afresh.
            quorum.history().breakAt(state.changedAtOffset());
        }
        logged = true;
        follow(state);
    }

    private void follow(ShardState present) {
        slots = present.map().slotsOf(present.id());
        engine.keyspace().useFeedKey(present.feedKey());
        ShardState.Move move = present.move();
        if (move != null && !move.released() && transfer.isIdle()) {
            transfer.gather(move.slots().toBits());
        }
    }

    private void dropImport() {
        if (arriving != null) {
            arriving.discard();
            arriving = null;
        }
    }
}
