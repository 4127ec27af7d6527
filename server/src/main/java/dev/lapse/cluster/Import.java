package dev.lapse.cluster;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ExpirySettings;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.NewerEffect;
import dev.lapse.journal.Journal;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.SlotTransfer;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.persistence.snapshot.SnapshotTooLargeException;
import dev.lapse.persistence.snapshot.Spools;
import dev.lapse.resp.ProtocolException;
import dev.lapse.resp.Request;
import dev.lapse.resp.RequestReader;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The keys of slots that another shard is giving to this one, built up out of sight: a snapshot, and then the effects since. They
 * come through this shard's log, so every member builds them alike, and a restart builds them again.
 */
final class Import {
    private static final Logger LOG = LoggerFactory.getLogger(Import.class);
    private static final int COMMANDS_PER_STEP = 32;

    final String giver;
    final long attempt;
    final SlotSet slots;
    private final Engine engine;
    private final Spools.Spool spool;
    private final SlotTransfer transfer;
    private final RequestReader effects = new RequestReader();
    private final Request request = new Request();
    private final Client replayer;
    private List<Bytes> countedPrefixes = List.of();
    private @Nullable SnapshotLoader loader;
    private @Nullable Database keys;
    private @Nullable String failure;
    private boolean spooled;
    private boolean sealed;
    private boolean behind = true;
    private long grewNanos;

    Import(Engine engine, Spools.Spool spool, SlotTransfer transfer, String giver, long attempt, SlotSet slots) {
        this.engine = engine;
        this.spool = spool;
        this.transfer = transfer;
        this.giver = giver;
        this.attempt = attempt;
        this.slots = slots;
        this.replayer = engine.clients().create(Client.Kind.LOG, null);
        this.grewNanos = engine.host().clock().nanos();
    }

    /** Why this member cannot take the keys, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    /** Whether it has loaded the snapshot, and has no more than this left to apply. */
    boolean isWithin(int bytes) {
        return keys != null && (!behind || effects.unreadBytes() <= bytes);
    }

    boolean hasWholeSnapshot() {
        return spooled;
    }

    boolean isSealed() {
        return sealed;
    }

    void seal() {
        sealed = true;
    }

    /** How long it has had no piece. */
    long idleNanos() {
        return engine.host().clock().nanos() - grewNanos;
    }

    void addToSnapshot(Bytes piece) {
        grewNanos = engine.host().clock().nanos();
        orFail(() -> spool.write(piece.array(), piece.offset(), piece.length()));
    }

    void addEffects(Bytes piece) {
        grewNanos = engine.host().clock().nanos();
        orFail(() -> {
            if (!spooled) {
                spooled = true;
                spool.commit();
                loader = new SnapshotLoader(engine, spool.open(), () -> {});
                countedPrefixes = engine.config().get(ExpirySettings.COUNTED_PREFIXES);
                if (!engine.keyspace().isReplica()) {
                    loader.leaveHeadroom();
                }
            }
            effects.append(piece.array(), piece.offset(), piece.length());
            behind = true;
        });
    }

    /** Returns whether it has done all that it can. */
    boolean advance(TimeSlice slice) {
        orFail(() -> {
            if (loader != null && loader.advance(slice)) {
                keys = transfer.outOfSight(loader.takeKeys());
                replayer.select(keys);
                closeSnapshot();
            } else if (keys != null && behind) {
                replay(slice);
            }
        });
        return failure != null || !spooled || !behind;
    }

    void adopt(long shiftMillis, long millis) throws ConsensusException {
        if (failure != null) {
            throw new ConsensusException("the keys of slots " + slots + " could not be loaded: " + failure);
        }
        transfer.adopt(requireNonNull(keys), countedPrefixes, shiftMillis, millis);
    }

    void discard() {
        try {
            closeSnapshot();
        } catch (IOException e) {
            LOG.warn("Cannot remove the snapshot of slots {}: {}", slots, DataException.reason(e));
        }
        if (keys != null) {
            transfer.discard(keys);
            keys = null;
        }
    }

    /** No subscriber, replica or log of this shard hears of them. */
    private void replay(TimeSlice slice) throws IOException {
        Journal journal = engine.keyspace().journal();
        journal.beginUnit();
        journal.restrict(0);
        engine.pubSub().holdMessages();
        engine.keyspace().setReadingLog(true);
        try {
            for (int count = 1; behind && (count % COMMANDS_PER_STEP != 0 || !slice.isOver()); count++) {
                behind = effects.next(request, RequestReader.Limits.NONE);
                if (behind) {
                    run(NewerEffect.unwrap(request));
                }
            }
        } catch (ProtocolException e) {
            throw new IOException("their effects are malformed", e);
        } finally {
            journal.endUnit();
            engine.keyspace().setReadingLog(false);
            engine.pubSub().releaseMessages(false);
            request.release();
            effects.compact();
        }
    }

    private void run(Request effect) throws IOException {
        Command command = engine.commands().findForReplay(effect);
        String error = command == null || !command.accepts(effect.count())
                ? "ERR unknown command"
                : engine.runner().invoke(replayer, command, effect);
        replayer.reply().buffer().clear(Short.MAX_VALUE);
        if (error != null) {
            throw new IOException(effect.word(0).limit(40).quoted() + " fails with "
                    + Bytes.of(error).limit(120).quoted());
        }
    }

    private void closeSnapshot() throws IOException {
        if (loader != null) {
            loader.close();
            loader = null;
            spool.release();
        } else if (!spooled) {
            spooled = true;
            spool.discard();
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    private void orFail(Step step) {
        try {
            if (failure == null) {
                step.run();
            }
        } catch (IOException e) {
            failure = e instanceof SnapshotTooLargeException ? "they do not fit in memory" : DataException.reason(e);
            LOG.warn("Cannot take the keys of slots {}: {}", slots, failure);
            discard();
        }
    }
}
