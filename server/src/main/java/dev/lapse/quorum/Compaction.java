package dev.lapse.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.config.QuorumSettings;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.Setup;
import dev.lapse.host.Workers;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.SnapshotFile;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds the log: takes a snapshot once that has grown by as much as the last one, and gives it to the log when it is committed. */
final class Compaction implements SnapshotListener {
    static final String PATH = Setup.FOLDER + "/taken.rdb";

    private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);

    /** An entry costs the disk and a restart this much more than its body. */
    private static final int BYTES_PER_ENTRY = 512;

    private static final long RETRY_MILLIS = 5000;

    private final Context context;
    private final Consensus consensus;
    private final Leadership leadership;
    private final Applier applier;
    private final SharedUsers users;
    private final SharedState shared;
    private long grownBytes;
    private long snapshotBytes;
    private boolean busy;

    /** What the running snapshot shows, and the index of that once it is committed. */
    private EntryId shown = EntryId.NONE;

    private long shownIndex;

    Compaction(
            Context context,
            Consensus consensus,
            Leadership leadership,
            Applier applier,
            SharedUsers users,
            SharedState shared) {
        this.shared = shared;
        this.context = context;
        this.consensus = consensus;
        this.leadership = leadership;
        this.applier = applier;
        this.users = users;
    }

    void reached(Checkpoint checkpoint, long bytes) {
        if (checkpoint.id().equals(shown)) {
            shownIndex = checkpoint.index();
        } else {
            // A primary's snapshot makes an entry, which must not call for the next snapshot.
            grownBytes += bytes + BYTES_PER_ENTRY;
        }
    }

    /** A snapshot that has been loaded is as good as one that was taken. */
    void loaded(long bytes) {
        snapshotBytes = bytes;
        grownBytes = 0;
    }

    /** Only while the data is the log's, with or without this primary's latest writes. */
    void startIfDue() {
        if (!busy
                && fitsSnapshot()
                && grownBytes >= Math.max(snapshotBytes, context.setting(QuorumSettings.QUORUM_SNAPSHOT_MIN_SIZE))) {
            busy = true;
            context.persistence()
                    .snapshots()
                    .request(
                            SnapshotFile.durable(
                                    requireNonNull(context.persistence().disk()), PATH),
                            this);
        }
    }

    @Override
    public void starting(BiConsumer<String, String> aux) throws IOException {
        if (!fitsSnapshot()) {
            throw new InterruptedIOException();
        }
        Reign reign = leadership.reign();
        Checkpoint checkpoint = applier.checkpoint();
        if (reign != null) {
            // With a position of its own, the file is not whole until this entry is committed.
            context.engine().keyspace().journal().advance();
            reign.propose();
            checkpoint = leadership.proposals().last();
        }
        shown = checkpoint.id();
        shownIndex = checkpoint.index();
        checkpoint.toAux(aux);
        users.toAux(aux);
        shared.toAux(aux);
        requireNonNull(context.history().position()).toAux(aux);
        grownBytes = 0;
    }

    @Override
    public void finished(long bytes) {
        snapshotBytes = bytes;
        if (shownIndex < 0) {
            failed(new InterruptedIOException());
            return;
        }
        Workers workers = context.engine().host().workers();
        var unused = consensus
                .keepSnapshot(shownIndex, PATH)
                .whenComplete((kept, fault) -> workers.post(() -> {
                    if (fault == null) {
                        busy = false;
                    } else {
                        failed(new IOException(QuorumCommands.reasonOf(fault)));
                    }
                }));
    }

    @Override
    public void failed(IOException cause) {
        if (!(cause instanceof InterruptedIOException)) {
            LOG.error("Cannot take a snapshot, so the quorum's log grows: {}", DataException.reason(cause));
        }
        grownBytes += Math.max(snapshotBytes, context.setting(QuorumSettings.QUORUM_SNAPSHOT_MIN_SIZE));
        context.engine().timers().after(RETRY_MILLIS, () -> busy = false);
    }

    private boolean fitsSnapshot() {
        return shared.fitsSnapshot() && !leadership.proposals().haveState();
    }
}
