package dev.lapse.persistence;

import dev.lapse.bytes.Buffer;
import dev.lapse.config.Config;
import dev.lapse.config.FsyncPolicy;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.journal.EffectStream;
import dev.lapse.journal.Journal;
import dev.lapse.journal.JournalReader;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.Handover;
import dev.lapse.persistence.folder.LogFile;
import dev.lapse.persistence.folder.LogMark;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes each turn's effects to the log, in one call, before its replies leave.
 *
 * <p>The log is <em>whole</em> while the files that the manifest names add up to the data. A write that fails leaves it
 * so, because the bytes are kept and tried again. A sync that fails does not, because the kernel may then have dropped
 * any of them. Neither does switching it off or replacing the data. Only a {@link LogRewriter} makes it whole again.
 */
final class AppendLog implements JournalReader {
    private static final Logger LOG = LoggerFactory.getLogger(AppendLog.class);

    /** Expiry and a primary's stream go on while the disk is failing. Past this, a rewrite is the cheaper way back. */
    private static final int MAX_BACKLOG_BYTES = 64 << 20;

    private final Config config;
    private final Keyspace keyspace;
    private final Journal journal;
    private final EffectStream stream;
    private final DiskLane lane;
    private final Supplier<@Nullable ReplicationPosition> replicationPosition;
    private final Runnable healthChanged;
    private @Nullable LogFile file;
    private LogMark earlierEnd = new LogMark("", 0, 0);
    private boolean whole;
    private @Nullable String failure;

    /** The journal's positions up to which units have been handed to the file, written, and synced. */
    private long takenPosition;

    private long writtenPosition;
    private long durablePosition;
    private long appendedBytes;
    private boolean syncWanted;
    private boolean syncing;

    AppendLog(
            Config config,
            Keyspace keyspace,
            DiskLane lane,
            Supplier<@Nullable ReplicationPosition> replicationPosition,
            Runnable healthChanged) {
        this.config = config;
        this.keyspace = keyspace;
        this.journal = keyspace.journal();
        this.stream = journal.log();
        this.lane = lane;
        this.replicationPosition = replicationPosition;
        this.healthChanged = healthChanged;
    }

    boolean isWhole() {
        return whole;
    }

    /** Whether effects are going to a file, which during a rewrite may be one that the manifest does not name yet. */
    boolean isWriting() {
        return file != null;
    }

    boolean isSyncing() {
        return syncing;
    }

    /** Why changes are not reaching the disk, if they are not. */
    @Nullable
    String failure() {
        return failure;
    }

    /** Whether the effects up to this position of the journal would outlast a power cut. */
    boolean isDurableAt(long position) {
        return whole && durablePosition >= position;
    }

    long writtenPosition() {
        return writtenPosition;
    }

    /** Since the server started. */
    long appendedBytes() {
        return appendedBytes;
    }

    int backlogBytes() {
        return file == null ? 0 : file.backlogBytes();
    }

    /** Notes where the files end while nothing is written to them. */
    void endsAt(LogMark end) {
        earlierEnd = end;
    }

    String lineage() {
        return earlierEnd.lineage();
    }

    /** The place that the log's files must reach to hold the data as it is now. */
    LogMark mark() {
        flush();
        return file == null ? earlierEnd.beyond() : end(file);
    }

    private LogMark end(LogFile current) {
        long bytes = current.writtenBytes() + current.backlogBytes();
        return bytes == 0 ? earlierEnd : new LogMark(lineage(), current.sequence(), bytes);
    }

    /** Effects go to this file from now on. The one before it is synced in the background. */
    void switchTo(LogFile next) throws IOException {
        LogFile previous = file;
        if (previous != null) {
            write(true);
            if (failure != null) {
                throw new IOException(failure);
            }
            retire(previous);
            annotate(new Handover(previous.sequence(), previous.writtenBytes(), previous.syncedBytes()).format());
        }
        file = next;
        stream.open(0);
        writtenPosition = journal.position();
    }

    /** The manifest now names files that hold all the data, and they are synced up to this position. */
    void becameWhole(long syncedPosition) {
        whole = true;
        durablePosition = Math.max(durablePosition, syncedPosition);
        if (backlogBytes() == 0) {
            setFailure(null);
        }
    }

    /** Stops writing. The files stay as they are, a true account of an earlier time. */
    void detach() {
        write(true);
        abandonFile();
    }

    /** As {@link #detach}, and writes are refused until the log is whole again. */
    void lose(String reason) {
        abandonFile();
        setFailure(reason);
    }

    void forgetFailure() {
        setFailure(null);
    }

    @Override
    public long catchUp() {
        flush();
        if (syncWanted && !syncing) {
            syncInBackground();
        }
        return journal.position();
    }

    @Override
    public @Nullable String refusal() {
        return failure == null ? null : "MISCONF Errors writing to the AOF file: " + failure;
    }

    void flush() {
        if (!stream.pending().isEmpty()) {
            write(false);
        } else if (backlogBytes() == 0) {
            // The new units, if there are any, were not for the log.
            durablePosition = durablePosition == writtenPosition ? journal.position() : durablePosition;
            writtenPosition = journal.position();
        }
    }

    /** Syncs in the background at the end of this turn, or after the sync that is running. */
    void requestSync() {
        syncWanted = true;
    }

    void retry() {
        if (file != null && file.backlogBytes() > 0) {
            try {
                file.retry();
                writtenPosition = takenPosition;
                requestSync();
                setFailure(null);
                syncIfAlways();
            } catch (IOException e) {
                setFailure(DataException.reason(e));
            }
        }
    }

    /** Notes the replication position, so that a restart can resume from it, and syncs. It waits for the disk. */
    void settle() {
        retry();
        if (file != null) {
            annotatePosition();
            write(true);
            syncNow();
        }
    }

    private void write(boolean isLast) {
        LogFile target = file;
        if (target == null) {
            return;
        }
        if (keyspace.isReplica() && !isLast) {
            annotatePosition();
        }
        Buffer records = stream.pending();
        try {
            target.write(records, isLast);
        } catch (IOException e) {
            setFailure(DataException.reason(e));
        }
        appendedBytes += records.length();
        stream.drained();
        takenPosition = journal.position();
        if (target.backlogBytes() == 0) {
            writtenPosition = takenPosition;
            syncIfAlways();
        } else if (target.backlogBytes() > MAX_BACKLOG_BYTES) {
            abandonFile();
        }
    }

    private void annotatePosition() {
        ReplicationPosition position = replicationPosition.get();
        if (position != null) {
            annotate(position.toAnnotation());
        }
    }

    private void annotate(String line) {
        stream.pending().put(line).put('\r').put('\n');
    }

    private void syncIfAlways() {
        if (config.get(PersistenceSettings.APPENDFSYNC) == FsyncPolicy.ALWAYS) {
            syncNow();
        }
    }

    private void syncNow() {
        if (file != null) {
            try {
                file.appender().sync();
                file.noteSynced(file.writtenBytes());
                durablePosition = writtenPosition;
            } catch (IOException e) {
                lose(DataException.reason(e));
            }
        }
    }

    private void syncInBackground() {
        syncWanted = false;
        LogFile target = file;
        if (target == null || durablePosition >= writtenPosition) {
            return;
        }
        long bytes = target.writtenBytes();
        long position = writtenPosition;
        syncing = true;
        lane.run(target.appender()::sync, cause -> {
            syncing = false;
            if (cause == null) {
                target.noteSynced(bytes);
                durablePosition = Math.max(durablePosition, position);
            } else if (file != null) {
                lose(DataException.reason(cause));
            }
        });
    }

    /** Stops writing, and drops what is not written yet. */
    void abandonFile() {
        whole = false;
        stream.close();
        stream.drained();
        if (file != null) {
            retire(file);
            file = null;
        }
    }

    private void retire(LogFile old) {
        earlierEnd = end(old);
        lane.run(old::syncAndClose, cause -> {
            if (cause != null && whole) {
                lose(DataException.reason(cause));
            }
        });
    }

    private void setFailure(@Nullable String reason) {
        if (reason != null && failure == null) {

            LOG.error("Cannot write the log: {}. Writes are refused until that is over.", reason);
        } else if (reason == null && failure != null) {

            LOG.warn("The log's failure is over");
        }
        failure = reason;
        healthChanged.run();
    }
}
