package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Engine;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.loop.Timers;
import dev.lapse.persistence.Persistence;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.SnapshotJob;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.persistence.snapshot.Spools;
import dev.lapse.replication.stream.History;
import dev.lapse.resp.ErrorReply;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One attempt of a primary to copy slots to another shard and give them up: a snapshot of their keys, the effects since, and a
 * short pause for the last of those. The receiver answers each piece once it is in its log. Until the release has been
 * committed here, giving up at any moment loses nothing.
 */
final class Export implements SnapshotListener {
    /** Small enough that the receiver's own writes do not wait long behind one. */
    static final int PIECE_BYTES = 256 * 1024;

    /** Few enough effects to send and apply within the pause. */
    static final int LAST_BYTES = 64 * 1024;

    /** So the next piece of the snapshot is with the receiver while it commits one. */
    private static final int PIECES_IN_FLIGHT = 2;

    private static final long POLL_MILLIS = 10;
    private static final long MAX_PAUSE_MILLIS = 1000;

    private final Engine engine;
    private final History history;
    private final Persistence persistence;
    private final Shard shard;
    private final Changes changes;
    private final Routing routing;
    private final ShardLink link;
    private final ShardState state;
    private final SlotSet slots;
    private final Consumer<@Nullable String> outcome;
    private final Spools.Spool spool;
    private @Nullable SnapshotJob job;
    private @Nullable InputStream snapshot;
    private @Nullable Tail tail;
    private Timers.@Nullable Timer pauseLimit;
    private long snapshotBytes;
    private long sentBytes;
    private int piecesInFlight;
    private boolean over;

    /** The outcome is null once the slots are released, and otherwise why this attempt has failed. */
    Export(Cluster.Parts parts, ShardLink link, Consumer<@Nullable String> outcome) {
        this.engine = parts.engine();
        this.history = parts.quorum().history();
        this.persistence = parts.persistence();
        this.shard = parts.shard();
        this.changes = parts.changes();
        this.routing = parts.routing();
        this.link = link;
        this.state = shard.requireState();
        this.slots = requireNonNull(state.move()).slots();
        this.outcome = outcome;
        this.spool = persistence.spools().create();
    }

    void begin() {
        send(Imports.Step.BEGIN, Bytes.of(slots.toString()), ready -> snapshotOnceGathered());
    }

    /** How much of the snapshot the receiver has. */
    int percentage() {
        return snapshotBytes == 0 ? 0 : (int) (100 * sentBytes / snapshotBytes);
    }

    long heldBytes() {
        return tail == null ? 0 : tail.bytes();
    }

    /** In every turn. */
    void collect() {
        try {
            if (tail != null && !over) {
                tail.collect();
            }
        } catch (IOException e) {
            end(DataException.reason(e));
        }
    }

    void end(@Nullable String failure) {
        if (over) {
            return;
        }
        over = true;
        if (pauseLimit != null) {
            pauseLimit.cancel();
        }
        routing.resume();
        if (job != null) {
            job.cancel();
        }
        closeSnapshot();
        outcome.accept(failure);
    }

    @Override
    public void starting(BiConsumer<String, String> aux) {
        tail = new Tail(engine.commands(), history.backlog(), slots, history.offset());
    }

    @Override
    public boolean wantsOnlyLeavingKeys() {
        return true;
    }

    @Override
    public boolean includes(Entry entry) {
        return slots.hasKey(entry.key());
    }

    @Override
    public void finished(long bytes) {
        job = null;
        snapshotBytes = bytes;
        try {
            snapshot = spool.open();
            if (over) {
                closeSnapshot();
            } else {
                sendSnapshot();
            }
        } catch (IOException e) {
            spool.release();
            failed(e);
        }
    }

    @Override
    public void failed(IOException cause) {
        job = null;
        end("its snapshot failed: " + DataException.reason(cause));
    }

    /** So the snapshot need not pass over the keys that stay. */
    private void snapshotOnceGathered() {
        if (shard.transfer().hasGathered()) {
            job = persistence.snapshots().request(spool, this);
        } else {
            engine.timers().after(POLL_MILLIS, unlessOver(this::snapshotOnceGathered));
        }
    }

    private void sendSnapshot() {
        try {
            while (piecesInFlight < PIECES_IN_FLIGHT) {
                byte[] piece = requireNonNull(snapshot).readNBytes(PIECE_BYTES);
                if (piece.length == 0) {
                    break;
                }
                sentBytes += piece.length;
                piecesInFlight++;
                send(Imports.Step.SNAPSHOT, Bytes.wrap(piece), ready -> {
                    piecesInFlight--;
                    sendSnapshot();
                });
            }
            if (piecesInFlight == 0) {
                closeSnapshot();
                sendEffects();
            }
        } catch (IOException e) {
            failed(e);
        }
    }

    private void sendEffects() {
        Tail effects = requireNonNull(tail);
        send(Imports.Step.EFFECTS, effects.take(), ready -> {
            if (effects.bytes() > LAST_BYTES) {
                sendEffects();
            } else if (ready && shard.transfer().hasGathered()) {
                pause();
            } else {
                engine.timers().after(POLL_MILLIS, unlessOver(this::sendEffects));
            }
        });
    }

    private void pause() {
        routing.pause(slots);
        pauseLimit =
                engine.timers().after(MAX_PAUSE_MILLIS, () -> end("the receiver did not take the last writes in time"));

        engine.commitPoint().whenSafe(safe -> engine.host().workers().post(unlessOver(this::sendLastEffects)));
        engine.host().workers().wake();
    }

    private void sendLastEffects() {
        collect();
        if (over) {
            return;
        }
        if (requireNonNull(tail).bytes() > 0) {
            send(Imports.Step.EFFECTS, tail.take(), ready -> sendLastEffects());
        } else {
            send(Imports.Step.SEAL, Bytes.EMPTY, this::releaseIfSealed);
        }
    }

    private void releaseIfSealed(boolean sealed) {
        if (!sealed) {
            sendLastEffects();
            return;
        }
        // From here on only the log can tell whether the slots are still this shard's.
        requireNonNull(pauseLimit).cancel();
        tail = null;
        changes.make(this::release, this::end);
    }

    private Change release() {
        ShardState present = shard.requireState();
        ShardState.Move move = present.move();
        if (over || move == null) {
            throw new ErrorReply("ERR the attempt is over");
        }
        return Change.of(present.with(present.map().giving(slots, move.receiver()))
                .with(new ShardState.Move(slots, move.receiver(), true), ""));
    }

    private void send(Imports.Step step, Bytes body, Consumer<Boolean> next) {
        link.ask(
                answer -> {
                    if (answer.error() != null) {
                        end(answer.error());
                    } else if (!over) {
                        next.accept(answer.words().contains(Imports.READY));
                    }
                },
                "CLUSTER",
                "IMPORT",
                state.id(),
                requireNonNull(state.move()).receiver(),
                state.attempts(),
                step,
                body);
    }

    private Runnable unlessOver(Runnable step) {
        return () -> {
            if (!over) {
                step.run();
            }
        };
    }

    private void closeSnapshot() {
        if (snapshot != null) {
            try {
                snapshot.close();
            } catch (IOException e) {
                LoggerFactory.getLogger(Export.class)
                        .warn("Cannot close the snapshot of slots {}: {}", slots, DataException.reason(e));
            }
            snapshot = null;
            spool.release();
        }
    }
}
