package dev.lapse.quorum;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.ConfigException;
import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.Standing;
import dev.lapse.engine.Engine;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.quorum.LogEntry.Kind;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Goes through the committed entries in order, from the latest snapshot on, and keeps the data in step with them. */
final class Applier implements AutoCloseable {
    /** What the rest of the member has to do with the entries. */
    interface Listener {
        /** Whether this member made the entry, and so has its effects already. */
        boolean isOwn(LogEntry entry, long index);

        /** Another member's entry counts. Returns whether the data has effects that can now never be committed. */
        boolean isOvertaken();

        /** The data is about to be dropped and loaded anew. */
        void beforeReload();

        /** Whether what is committed now is news, and not something to catch up with. */
        boolean isCaughtUp();

        /** The data is that of a snapshot of this size. */
        void loaded(long bytes);

        /** The data is that of this place, the end of a body of this size. */
        void reached(Checkpoint checkpoint, Kind kind, boolean own, long bytes);
    }

    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    private final Context context;
    private final Consensus consensus;
    private final QuorumClock clock;
    private final SharedUsers users;
    private final SharedState shared;
    private final Listener listener;
    private final Replayer replayer;
    private final List<Bytes> parts = new ArrayList<>();
    private Checkpoint checkpoint = Checkpoint.START;
    private EntryId last = EntryId.NONE;
    private long index = -1;
    private boolean hasData;
    private @Nullable SnapshotLoader loader;

    Applier(
            Context context,
            Consensus consensus,
            QuorumClock clock,
            SharedUsers users,
            SharedState shared,
            Listener listener) {
        this.shared = shared;
        this.context = context;
        this.consensus = consensus;
        this.clock = clock;
        this.users = users;
        this.listener = listener;
        this.replayer = new Replayer(context.engine());
    }

    /** The last entry that it has dealt with, or -1 while it has no data. */
    long index() {
        return hasData ? index : -1;
    }

    /** The last entry that counted. */
    EntryId last() {
        return last;
    }

    Checkpoint checkpoint() {
        return parts.isEmpty() ? checkpoint.at(index) : checkpoint;
    }

    boolean hasData() {
        return hasData;
    }

    /** Returns whether the slice ended first. What it cannot apply stops the server, which must not diverge. */
    boolean advance(Standing standing, TimeSlice slice) {
        String quorumId = standing.quorumId();
        try {
            if (hasData && standing.snapshotIndex() > index) {
                LOG.info("This member is too far behind for the log, and loads the primary's snapshot");
                dropData();
            }
            if (quorumId != null && !hasData) {
                load(quorumId, slice);
                return true;
            }
            for (Bytes next = next(); next != null; next = next()) {
                if (!take(next, slice) || slice.isOver()) {
                    return true;
                }
            }
            return quorumId != null && !hasData;
        } catch (IOException e) {
            String what = hasData ? "apply entry " + index + " of the quorum's log" : "load the quorum's snapshot";
            throw new ConfigException("Cannot " + what + ": " + DataException.reason(e), e);
        }
    }

    @Override
    public void close() {
        try {
            if (loader != null) {
                loader.close();
            }
        } catch (IOException e) {
            LOG.warn("Cannot close the quorum's snapshot: {}", DataException.reason(e));
        }
        loader = null;
    }

    private @Nullable Bytes next() {
        return hasData ? consensus.committed(index + 1) : null;
    }

    /** Returns false if the entry has to wait for a later slice. */
    private boolean take(Bytes encoded, TimeSlice slice) throws IOException {
        LogEntry entry = encoded.isEmpty() ? null : LogEntry.decode(encoded);
        boolean counts = entry != null && entry.follows(last);
        if (entry != null
                && counts
                && entry.kind() == Kind.STATE
                && !entry.continues()
                && !shared.prepare(joinedWith(entry.body()), slice)) {
            return false;
        }
        index++;
        if (entry != null && counts) {
            accept(entry);
        }
        return true;
    }

    private Bytes joinedWith(Bytes end) {
        Buffer whole = new Buffer();
        parts.forEach(whole::put);
        return parts.isEmpty() ? end : whole.put(end).view();
    }

    private void accept(LogEntry entry) throws IOException {
        boolean own = listener.isOwn(entry, index);
        if (!own && listener.isOvertaken()) {
            LOG.warn(
                    "Loading the data again: this member was replaced as the primary before its last writes were committed");
            dropData();
            return;
        }
        last = entry.id();
        if (entry.kind() == Kind.CLAIM) {
            parts.clear();
        }
        parts.add(entry.body());
        if (!entry.continues()) {
            takeWhole(entry, own);
        }
    }

    /** In one go, so that no read and no snapshot falls between the entry's time and its effects. */
    private void takeWhole(LogEntry entry, boolean own) throws IOException {
        boolean claims = entry.kind() == Kind.CLAIM;
        boolean recent = listener.isCaughtUp();
        MemberAddress primary = claims ? MemberAddress.parse(entry.body().toString()) : checkpoint.primary();
        checkpoint = new Checkpoint(index, last, entry.millis(), primary);
        if (!own) {
            clock.hear(checkpoint, recent);
        }
        clock.reach(checkpoint);
        if (entry.kind() == Kind.USERS) {
            users.committed(last.sequence() - parts.size() + 1, joinedWith(Bytes.EMPTY));
        } else if (entry.kind() == Kind.STATE) {
            shared.apply(joinedWith(Bytes.EMPTY), entry.millis());
        } else if (entry.kind() == Kind.EFFECTS) {
            if (!own) {
                replayer.apply(parts, recent);
            }
            parts.forEach(part -> context.history().addApplied(part, replayer.database()));
        }
        long bytes = parts.stream().mapToLong(Bytes::length).sum();
        parts.clear();
        listener.reached(checkpoint, entry.kind(), own, bytes);
    }

    private void dropData() {
        listener.beforeReload();
        shared.drop();
        hasData = false;
        parts.clear();
        context.persistence().dropData();
        context.history().forget();
    }

    private void load(String quorumId, TimeSlice slice) throws IOException {
        Engine engine = context.engine();
        if (loader != null) {
            if (loader.advance(slice)) {
                install(loader, quorumId);
            }
        } else if (engine.keyspace().isSnapshotting()) {
            // A cancelled snapshot keeps the old data until it has been wound up.
            engine.keyspace().tidy(slice);
        } else {
            Consensus.Snapshot snapshot = consensus.openSnapshot();
            if (snapshot == null) {
                SnapshotLoader.replaceFunctions(engine, List.of());
                resume(Checkpoint.START, new ReplicationPosition(quorumId, 0, 0));
                shared.restore(quorumId, Map.of());
            } else {
                index = snapshot.index();
                loader = new SnapshotLoader(engine, snapshot.content(), () -> {});
            }
        }
    }

    private void install(SnapshotLoader loaded, String quorumId) throws IOException {
        ReplicationPosition noted = ReplicationPosition.fromAux(loaded.aux());
        Checkpoint reached = Checkpoint.fromAux(index, loaded.aux());
        loaded.install();
        users.fromAux(loaded.aux());
        resume(
                reached,
                new ReplicationPosition(
                        quorumId, noted == null ? 0 : noted.offset(), noted == null ? 0 : noted.database()));
        shared.restore(quorumId, loaded.aux());
        listener.loaded(loaded.loadedBytes());
        LOG.info("Loaded the quorum's snapshot: {} keys in {} bytes", loaded.keys(), loaded.loadedBytes());
        close();
    }

    private void resume(Checkpoint from, ReplicationPosition position) throws ConsensusException {
        replayer.select(position.database());
        context.history().restartAt(position);
        checkpoint = from;
        index = from.index();
        last = from.id();
        clock.hear(from, false);
        clock.reach(from);
        hasData = true;
    }
}
