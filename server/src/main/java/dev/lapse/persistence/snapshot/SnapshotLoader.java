package dev.lapse.persistence.snapshot;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.NoRoomException;
import dev.lapse.engine.Engine;
import dev.lapse.engine.FunctionLibraries;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Dataset;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.loop.TimeSlice;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.rdb.RdbReader;
import dev.lapse.resp.ErrorReply;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Loads a snapshot out of sight, in slices, ghosts included. Once {@link #advance} says that it is whole,
 * {@link #install()} swaps it in. Until then, and after any failure, the server's data is untouched. Always close it.
 */
public final class SnapshotLoader implements AutoCloseable {
    private static final int BYTES_PER_STEP = 4096;

    /** Few, since the first steps run before the compiler has. */
    private static final int ELEMENTS_PER_STEP = 8;

    private final Engine engine;
    private final Keyspace keyspace;
    private final Runnable beforeInstall;
    private final InputStream source;
    private final RdbReader reader;
    private final Dataset dataset;
    private final StringBatch shortStrings;
    private final Map<String, String> aux = new HashMap<>();
    private final List<Bytes> functions = new ArrayList<>();
    /** The value that is being filled over several slices. */
    private @Nullable Value unfinished;

    private boolean leavesHeadroom;
    private long keys;
    private boolean whole;
    private boolean spent;

    /** It takes the stream over. Reading from that must not wait for the network. */
    public SnapshotLoader(Engine engine, InputStream source, Runnable beforeInstall) throws IOException {
        this.engine = engine;
        this.keyspace = engine.keyspace();
        this.beforeInstall = beforeInstall;
        this.source = source;
        try {
            this.reader = RdbReader.open(source, keyspace.memory().chunks(), this::requireRoomFor);
        } catch (IOException e) {
            source.close();
            throw e;
        }
        this.dataset = keyspace.newDataset();
        this.shortStrings = new StringBatch(dataset);
    }

    /** Makes it give up where a client's write would be refused, so that the server can go on serving its old data. */
    public void leaveHeadroom() {
        leavesHeadroom = true;
    }

    /**
     * Returns whether all is loaded and the checksum holds. What Lapse cannot hold is an {@link RdbFormatException}, and what
     * this server cannot is a {@link SnapshotTooLargeException}.
     */
    public boolean advance(TimeSlice slice) throws IOException {
        try {
            do {
                if (hasRoom()) {
                    loadUpTo(reader.offset() + BYTES_PER_STEP);
                } else if (!keyspace.squeeze()) {
                    throw new SnapshotTooLargeException();
                }
            } while (!whole && !slice.isOver());
            return whole;
        } catch (NoRoomException e) {
            throw new SnapshotTooLargeException();
        }
    }

    private boolean hasRoom() {
        return whole
                || (leavesHeadroom
                        ? engine.budget().hasRoomToKeep(0, 0)
                        : engine.budget().hasRoomToWork(0));
    }

    /** An element is copied from the buffer that it was read into. */
    private void requireRoomFor(long bytes) {
        if (!engine.budget().hasRoomToWork(2 * bytes)) {
            throw new NoRoomException(bytes);
        }
    }

    private void loadUpTo(long offset) throws IOException {
        while (!whole && reader.offset() < offset) {
            RdbReader.Kind kind = reader.next(ELEMENTS_PER_STEP);
            switch (kind) {
                case PART -> {
                    unfinished = requireNonNull(reader.value());
                    unfinished.forEachChunks(Chunks::hold);
                    return;
                }
                case KEY -> {
                    releaseUnfinished();
                    addKey();
                }
                case AUX -> aux.put(reader.key().toString(), reader.string().toString());
                case FUNCTION -> functions.add(reader.string().copy());
                case END -> {
                    requireNew(shortStrings.flush());
                    whole = true;
                }
            }
        }
    }

    private void releaseUnfinished() {
        if (unfinished != null) {
            unfinished.forEachChunks(Chunks::release);
            unfinished = null;
        }
    }

    private void addKey() throws RdbFormatException {
        requireDatabase(reader, dataset.databaseCount());
        Value value = reader.value();
        Bytes key = reader.key();
        if (value != null) {
            requireNew(dataset.add(reader.db(), key, value, reader.deadline(), recency()));
        } else if ((long) key.length() + reader.string().length() <= StringBatch.MAX_KEY_AND_VALUE_BYTES) {
            requireNew(shortStrings.add(reader.db(), key, reader.string(), reader.deadline(), recency()));
        } else {
            requireNew(dataset.addString(reader.db(), key, reader.string(), reader.deadline(), recency()));
        }
        keys++;
    }

    static void requireDatabase(RdbReader reader, int databases) throws RdbFormatException {
        if (reader.db() >= databases) {
            throw new RdbFormatException(
                    "database " + reader.db() + " is beyond the setting 'databases'", reader.offset());
        }
    }

    private void requireNew(boolean added) throws RdbFormatException {
        if (!added) {
            throw new RdbFormatException("a key has appeared twice", reader.offset());
        }
    }

    private int recency() {
        Recency recency = keyspace.recency();
        if (recency.isByFrequency()) {
            return reader.frequency() == RdbReader.UNKNOWN
                    ? recency.ofNewKey()
                    : recency.ofFrequency(reader.frequency());
        }
        return recency.ofIdleSeconds(Math.max(0, reader.idleSeconds()));
    }

    public long loadedBytes() {
        return reader.offset();
    }

    /** Dead or alive. */
    public long keys() {
        return keys;
    }

    public long liveKeys() {
        return dataset.liveKeys(keyspace.now());
    }

    /** The fields in its head, which may give a replication position. */
    public Map<String, String> aux() {
        return aux;
    }

    /** Replaces the server's keys and function libraries, or throws and replaces neither. */
    public void install() throws IOException {
        replaceFunctions(engine, functions);
        beforeInstall.run();
        keyspace.install(dataset);
        spent = true;
    }

    /** In place of {@link #install()}: the keys, which the caller takes over. */
    public Dataset takeKeys() {
        spent = true;
        return dataset;
    }

    public static void replaceFunctions(Engine engine, List<Bytes> sources) throws IOException {
        FunctionLibraries libraries = engine.functionLibraries();
        try {
            if (!libraries.sources().equals(sources)) {
                libraries.replaceAll(sources);
            }
        } catch (ErrorReply refusal) {
            throw new RdbFormatException("a function library does not load (" + refusal.text() + ")", 0);
        }
    }

    @Override
    public void close() throws IOException {
        if (!spent) {
            spent = true;
            releaseUnfinished();
            dataset.discard();
        }
        source.close();
    }
}
