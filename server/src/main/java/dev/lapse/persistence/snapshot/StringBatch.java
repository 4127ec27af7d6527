package dev.lapse.persistence.snapshot;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.contents.Dataset;
import java.util.Arrays;

/** Adds short strings to a dataset a few dozen at a time. Each costs a cache miss, and this lets the misses overlap. */
final class StringBatch {
    static final int MAX_KEY_AND_VALUE_BYTES = 512;

    private static final int SIZE = 32;

    private final Dataset dataset;

    /** It never has to grow, so the windows on it hold. */
    private final Buffer contents = new Buffer(SIZE * MAX_KEY_AND_VALUE_BYTES);

    private final Bytes[] keys = new Bytes[SIZE];
    private final Bytes[] values = new Bytes[SIZE];
    private final long[] deadlines = new long[SIZE];
    private final int[] recencies = new int[SIZE];
    private final int[] hashes = new int[SIZE];
    private int database;
    private int count;

    StringBatch(Dataset dataset) {
        this.dataset = dataset;
        Arrays.setAll(keys, index -> Bytes.movable());
        Arrays.setAll(values, index -> Bytes.movable());
    }

    /** Returns false if this or an earlier key turns out to be there already. */
    boolean add(int db, Bytes key, Bytes value, long deadline, int recency) {
        if ((count == SIZE || db != database) && !flush()) {
            return false;
        }
        database = db;
        hashes[count] = keep(key, keys[count]).hashCode();
        keep(value, values[count]);
        deadlines[count] = deadline;
        recencies[count++] = recency;
        return true;
    }

    /** Returns false if a key is there already. */
    boolean flush() {
        dataset.prefetch(database, hashes, count);
        boolean allNew = true;
        for (int i = 0; i < count; i++) {
            allNew &= dataset.addString(database, keys[i], values[i], deadlines[i], recencies[i]);
        }
        count = 0;
        contents.truncate(0);
        return allNew;
    }

    private Bytes keep(Bytes text, Bytes window) {
        int start = contents.length();
        return window.point(contents.put(text).array(), start, text.length());
    }
}
