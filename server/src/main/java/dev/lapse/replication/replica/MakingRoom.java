package dev.lapse.replication.replica;

import dev.lapse.host.Workers;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.snapshot.SnapshotCheck;
import dev.lapse.persistence.snapshot.SnapshotTooLargeException;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * For a snapshot that does not fit beside the old data. It checks the snapshot where it lies, saves a rescue copy if one
 * is called for, and only then drops the old data.
 */
final class MakingRoom implements Phase {
    private static final Logger LOG = LoggerFactory.getLogger(MakingRoom.class);

    private final Received received;
    private final Context context;
    private final Keyspace keyspace;
    private @Nullable SnapshotCheck check;
    private @Nullable IOException failure;
    private @Nullable RescueCopy rescue;

    MakingRoom(Received received) throws IOException {
        this.received = received;
        this.context = received.context;
        this.keyspace = context.engine().keyspace();
        LOG.info("The primary's snapshot does not fit beside the data that it replaces. Checking it before that goes.");
        startCheck(received.spool.open());
    }

    @Override
    public String state() {
        return "sync";
    }

    @Override
    public Phase advance(TimeSlice slice) throws IOException {
        received.holdLink();
        if (failure != null) {
            throw failure instanceof RdbFormatException damage ? Received.unloadable(damage) : failure;
        }
        if (check == null || received.isPaused()) {
            return this;
        }
        if (!context.persistence().isDataDropped() && isOldDataSafe(check)) {
            context.persistence().dropData();
            context.persistence().showLoading(true);
            context.history().forget();
        }
        // A cancelled snapshot keeps the old data until it has been wound up.
        return context.persistence().isDataDropped() && !keyspace.isSnapshotting() ? new Loading(received) : this;
    }

    @Override
    public void abandon() {
        context.persistence().showLoading(false);
        if (rescue != null) {
            rescue.cancel();
        }
        received.spool.release();
    }

    private void startCheck(InputStream snapshot) {
        Workers workers = context.engine().host().workers();
        int databases = keyspace.databaseCount();
        long now = keyspace.now();
        context.spools().lane().execute(() -> {
            try (snapshot) {
                SnapshotCheck found = SnapshotCheck.of(snapshot, databases, now);
                workers.post(() -> check = found);
            } catch (IOException e) {
                workers.post(() -> failure = e);
            }
        });
    }

    private boolean isOldDataSafe(SnapshotCheck found) throws SnapshotTooLargeException {
        if (rescue == null) {
            if (!context.engine().budget().couldHold(found.leastBytes())) {
                throw new SnapshotTooLargeException();
            }
            rescue = new RescueCopy(context, found.liveKeys());
        }
        return rescue.isSettled();
    }
}
