package dev.lapse.replication.replica;

import static java.util.Objects.requireNonNull;

import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.persistence.snapshot.SnapshotTooLargeException;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads a received snapshot and then swaps it in. If there is room for both, the old data is served meanwhile. Otherwise
 * {@link MakingRoom} drops that first. It carries on if the link breaks, since a partial resync can go on from there.
 */
final class Loading implements Phase {
    private static final Logger LOG = LoggerFactory.getLogger(Loading.class);

    private final Received received;
    private final Context context;
    private final boolean hasOldData;
    private @Nullable SnapshotLoader loader;
    private @Nullable RescueCopy rescue;

    Loading(Received received) {
        this.received = received;
        this.context = received.context;
        this.hasOldData = context.engine().keyspace().total(ReportedCounts::stored) > 0;
        context.persistence().showLoading(context.persistence().isDataDropped());
    }

    @Override
    public String state() {
        return "sync";
    }

    @Override
    public boolean isBehind() {
        return rescue == null && !received.isPaused();
    }

    @Override
    public Phase advance(TimeSlice slice) throws IOException {
        received.holdLink();
        if (received.isPaused()) {
            return this;
        }
        try {
            if (loader == null) {
                loader = context.persistence().load(received.spool.open());
                if (hasOldData) {
                    loader.leaveHeadroom();
                }
                // In a new process that has loaded many classes, and so will the first step.
                return this;
            }
            return loader.advance(slice) && isOldDataSafe(loader) ? install(loader) : this;
        } catch (RdbFormatException e) {
            throw Received.unloadable(e);
        } catch (SnapshotTooLargeException e) {
            if (!hasOldData) {
                throw e;
            }
            requireNonNull(loader).close();
            return new MakingRoom(received);
        }
    }

    @Override
    public void abandon() throws IOException {
        context.persistence().showLoading(false);
        if (rescue != null) {
            rescue.cancel();
        }
        try {
            if (loader != null) {
                loader.close();
            }
        } finally {
            received.spool.release();
        }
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
        context.history().restartAt(new ReplicationPosition(received.streamId, received.offset, database));
        LOG.info("Loaded the primary's snapshot: {} keys in {} bytes", loaded.keys(), loaded.loadedBytes());
        abandon();
        return Following.from(context, received.peer, database);
    }
}
