package dev.lapse.persistence;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.host.Disk;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.folder.Handover;
import dev.lapse.persistence.folder.LogFolder;
import dev.lapse.persistence.folder.LogReader;
import dev.lapse.persistence.folder.Tear;
import dev.lapse.persistence.snapshot.SnapshotLoader;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.rdb.RdbReader;
import dev.lapse.resp.Request;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the server's data that of a dump, or of a log's files in order, a slice at a time. It changes no file. Commands
 * see every stored key, so the result does not depend on when it runs.
 */
final class Replay implements Closeable {
    private static final int COMMANDS_PER_STEP = 32;
    private static final int MAX_QUOTED_BYTES = 120;

    private final Engine engine;
    private final LogFolder folder;
    private final Disk disk;
    private final List<String> paths;
    private final boolean isLog;
    private int index;
    private @Nullable SnapshotLoader snapshot;
    private @Nullable Commands commands;
    private @Nullable ReplicationPosition position;
    private @Nullable Tear tear;
    private long earlierFilesBytes;
    private long snapshotKeys;

    Replay(Engine engine, LogFolder folder, List<String> paths, boolean isLog) {
        this.engine = engine;
        this.folder = folder;
        this.disk = folder.disk();
        this.paths = paths;
        this.isLog = isLog;
    }

    /** Returns whether it is done. */
    boolean advance(TimeSlice slice) throws IOException {
        try {
            if (snapshot != null) {
                advanceSnapshot(snapshot, slice);
            } else if (commands != null) {
                commands.advance(slice);
            } else if (index < paths.size()) {
                openFile();
            }
        } catch (RdbFormatException e) {
            throw new DataException(
                    "Cannot load " + describe() + ": " + e.getMessage() + ". Restore it from a backup, or move "
                            + (isLog ? "the log's folder" : "it") + " away to start without it.",
                    e);
        }
        return index == paths.size();
    }

    long loadedBytes() {
        return earlierFilesBytes
                + (snapshot != null ? snapshot.loadedBytes() : commands != null ? commands.reader.offset() : 0);
    }

    long snapshotKeys() {
        return snapshotKeys;
    }

    /** Null unless the files say where the data stands, and no command follows that. */
    @Nullable
    ReplicationPosition position() {
        return position;
    }

    @Nullable
    Tear tear() {
        return tear;
    }

    private boolean isSnapshot(String path) throws IOException {
        try (InputStream file = disk.read(path)) {
            return RdbReader.isSnapshot(Bytes.wrap(file.readNBytes(5)));
        }
    }

    private void openFile() throws IOException {
        if (index == 0 && (!isLog || isSnapshot(paths.get(0)))) {
            snapshot = new SnapshotLoader(engine, disk.read(paths.get(0)), () -> {});
            return;
        }
        if (index == 0) {
            SnapshotLoader.replaceFunctions(engine, List.of());
            engine.keyspace().install(engine.keyspace().newDataset());
        }
        commands = new Commands(0);
    }

    private void advanceSnapshot(SnapshotLoader loader, TimeSlice slice) throws IOException {
        if (loader.advance(slice)) {
            loader.install();
            snapshotKeys = loader.keys();
            position = ReplicationPosition.fromAux(loader.aux());
            close();
            if (isLog) {
                commands = new Commands(loader.loadedBytes());
            } else {
                index++;
            }
        }
    }

    private String describe() {
        return disk.describe(paths.get(index));
    }

    @Override
    public void close() throws IOException {
        if (snapshot != null) {
            snapshot.close();
            snapshot = null;
        }
        if (commands != null) {
            commands.file.close();
            commands = null;
        }
    }

    /** The commands of the current file. */
    private final class Commands {
        private final InputStream file;
        private final LogReader reader;
        private final Client client = engine.clients().create(Client.Kind.LOG, null);
        private long transactionOffset;

        Commands(long offset) throws IOException {
            file = disk.read(paths.get(index));
            file.skipNBytes(offset);
            reader = new LogReader(file, offset);
        }

        void advance(TimeSlice slice) throws IOException {
            engine.runner().readTime();
            for (int count = 1; count % COMMANDS_PER_STEP != 0 || !slice.isOver(); count++) {
                LogReader.Kind kind = reader.next();
                if (kind == LogReader.Kind.COMMAND) {
                    run(Request.of(reader.arguments()));
                } else if (kind == LogReader.Kind.ANNOTATION) {
                    ReplicationPosition noted = ReplicationPosition.fromAnnotation(reader.annotation());
                    position = noted == null ? position : noted;
                } else if (kind == LogReader.Kind.DAMAGED) {
                    throw damage(reader.offset(), "is damaged");
                } else {
                    finish(kind == LogReader.Kind.TORN || client.transaction() != null);
                    return;
                }
            }
        }

        private void run(Request command) throws DataException {
            if (client.transaction() == null) {
                transactionOffset = reader.offset();
            }
            engine.keyspace().setReadingLog(true);
            String error = engine.dispatcher().replay(client, command);
            engine.keyspace().setReadingLog(false);
            if (MemoryBudget.refusal().text().equals(error)) {
                throw new DataException(
                        "The log does not fit in memory. It is sound: give the server more memory, and start it again.");
            }
            // Redis 6 logged whole scripts, also those that failed after a write.
            if (error != null && !command.word(0).is("EVAL") && !command.word(0).is("EVALSHA")) {
                String quoted = Bytes.of(error).limit(MAX_QUOTED_BYTES).quoted();
                throw damage(transactionOffset, "has a command that fails with " + quoted);
            }
            // The commands of a transaction count only once it runs.
            position = client.transaction() == null ? null : position;
        }

        private void finish(boolean torn) throws IOException {
            long goodBytes = client.transaction() == null ? reader.offset() : transactionOffset;
            String next = nextRecord();
            Handover handover = next == null ? null : Handover.parse(next);
            boolean isShort = handover != null
                    && paths.get(index).equals(folder.path(folder.increment(handover.sequence())))
                    && goodBytes < handover.bytes();
            boolean lostOnlyUnsynced = handover != null && isShort && goodBytes >= handover.syncedBytes();
            if (lostOnlyUnsynced || (torn && next == null)) {
                tear = new Tear(index, goodBytes);
            } else if (torn || isShort) {
                throw damage(goodBytes, "is cut short, though a later file goes on,");
            }
            earlierFilesBytes += goodBytes;
            index = tear == null ? index + 1 : paths.size();
            close();
        }

        /** The first record in the later files, as its text if it is an annotation. Null if they hold none. */
        private @Nullable String nextRecord() throws IOException {
            for (String path : paths.subList(index + 1, paths.size())) {
                try (InputStream later = disk.read(path)) {
                    LogReader records = new LogReader(later, 0);
                    LogReader.Kind kind = records.next();
                    if (kind != LogReader.Kind.END && kind != LogReader.Kind.TORN) {
                        return records.annotation();
                    }
                }
            }
            return null;
        }

        private DataException damage(long offset, String problem) {
            boolean isLast = index == paths.size() - 1;
            return new DataException("The log file " + describe() + " " + problem + " at offset " + offset
                    + ". Restore it from a backup or, to give up every write from there on, keep a copy and run"
                    + " 'truncate -s " + offset + "' on it"
                    + (isLast ? "." : ", and take the later files out of the manifest."));
        }
    }
}
