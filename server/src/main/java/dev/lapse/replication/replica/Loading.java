package dev.lapse.replication.replica;

import dev.lapse.keyspace.Slice;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.replication.stream.Context;
import dev.lapse.replication.stream.Spools;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads a received snapshot out of sight while the old data is served, and then swaps it in. It carries on if the link
 * breaks meanwhile, since a partial resync can go on from there.
 */
final class Loading implements Phase {
    private static final Logger LOG = LoggerFactory.getLogger(Loading.class);

    private final Context context;
    private final Peer peer;
    private final Spools.Spool spool;
    private final String streamId;
    private final long offset;
    private @Nullable SnapshotLoader loader;
    private @Nullable RescueCopy rescue;
    private long keptAliveNanos;

    Loading(Context context, Peer peer, Spools.Spool spool, String streamId, long offset) {
        this.context = context;
        this.peer = peer;
        this.spool = spool;
        this.streamId = streamId;
        this.offset = offset;
        this.keptAliveNanos = context.nanos();
    }

    @Override
    public String state() {
        return "sync";
    }

    @Override
    public boolean isBehind() {
        return rescue == null && !isPaused();
    }

    @Override
    public Phase advance(Slice slice) throws IOException {
        peer.pushBack();
        if (context.secondsSince(keptAliveNanos) > 0) {
            keptAliveNanos = context.nanos();
            peer.sendKeepAlive();
        }
        if (isPaused()) {
            return this;
        }
        try {
            if (loader == null) {
                loader = context.persistence().load(spool.open());
            }
            return loader.advance(slice) && isOldDataSafe(loader) ? install(loader) : this;
        } catch (RdbFormatException e) {
            throw new CannotFollow("its snapshot cannot be loaded: " + e.getMessage());
        } catch (OutOfMemoryError e) {
            throw new CannotFollow("its snapshot does not fit in memory beside the data that it would replace");
        }
    }

    @Override
    public void abandon() throws IOException {
        if (rescue != null) {
            rescue.cancel();
        }
        try {
            if (loader != null) {
                loader.close();
            }
        } finally {
            spool.release();
        }
    }

    /** The data has to stand still, as for the last save before a shutdown. */
    private boolean isPaused() {
        return context.engine().pause().isActive();
    }

    private boolean isOldDataSafe(SnapshotLoader loaded) {
        if (rescue == null) {
            rescue = new RescueCopy(context, loaded.liveKeys());
        }
        return rescue.isSettled();
    }

    private Phase install(SnapshotLoader loaded) throws IOException {
        // A replica in the middle of a chain passes on a stream that has selected its database already.
        ReplicationPosition noted = ReplicationPosition.fromAux(loaded.aux());
        int database = noted == null ? 0 : noted.database();
        loaded.install();
        context.history().restartAt(new ReplicationPosition(streamId, offset, database));
        LOG.info("Loaded the primary's snapshot: {} keys in {} bytes", loaded.keys(), loaded.loadedBytes());
        abandon();
        return Following.from(context, peer, database);
    }
}
