package dev.lapse.persistence.snapshot;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Engine;
import dev.lapse.engine.FunctionLibraries;
import dev.lapse.keyspace.Dataset;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Recency;
import dev.lapse.keyspace.Slice;
import dev.lapse.rdb.RdbFormatException;
import dev.lapse.rdb.RdbReader;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Value;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Loads a snapshot out of sight, in slices, ghosts included. Once {@link #advance} says that it is whole,
 * {@link #install()} swaps it in. Until then, and after any failure, the server's data is untouched. Always close it.
 */
public final class SnapshotLoader implements AutoCloseable {
    private static final int BYTES_PER_STEP = 4096;

    private final Engine engine;
    private final Keyspace keyspace;
    private final Runnable beforeInstall;
    private final InputStream source;
    private final RdbReader reader;
    private final Dataset dataset;
    private final StringBatch shortStrings;
    private final Map<String, String> aux = new HashMap<>();
    private final List<Bytes> functions = new ArrayList<>();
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
            this.reader = RdbReader.open(source);
        } catch (IOException e) {
            source.close();
            throw e;
        }
        this.dataset = keyspace.newDataset();
        this.shortStrings = new StringBatch(dataset);
    }

    /** Returns whether all is loaded and the checksum holds. What Lapse cannot hold is an {@link RdbFormatException}. */
    public boolean advance(Slice slice) throws IOException {
        try {
            do {
                loadUpTo(reader.offset() + BYTES_PER_STEP);
                if (!engine.budget().hasRoomToWork(0)) {
                    throw new OutOfMemoryError("the server's budget is spent");
                }
            } while (!whole && !slice.isOver());
            return whole;
        } catch (OutOfMemoryError e) {
            close();
            throw new IOException("the snapshot does not fit in memory", e);
        }
    }

    private void loadUpTo(long offset) throws IOException {
        while (!whole && reader.offset() < offset) {
            switch (reader.next()) {
                case KEY -> addKey();
                case AUX -> aux.put(reader.key().toString(), reader.string().toString());
                case FUNCTION -> functions.add(reader.string().copy());
                case END -> {
                    requireNew(shortStrings.flush());
                    whole = true;
                }
            }
        }
    }

    private void addKey() throws RdbFormatException {
        if (reader.db() >= dataset.databaseCount()) {
            throw new RdbFormatException(
                    "database " + reader.db() + " is beyond the setting 'databases'", reader.offset());
        }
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

    public static void replaceFunctions(Engine engine, List<Bytes> sources) throws IOException {
        FunctionLibraries libraries = engine.functionLibraries();
        if (libraries == null && !sources.isEmpty()) {
            throw new RdbFormatException("this server cannot hold function libraries", 0);
        }
        try {
            if (libraries != null && !libraries.sources().equals(sources)) {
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
            dataset.discard();
        }
        source.close();
    }
}
