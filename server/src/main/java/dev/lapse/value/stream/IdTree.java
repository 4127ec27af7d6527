package dev.lapse.value.stream;

import dev.lapse.store.Chunks;
import dev.lapse.value.layout.RowTree;

/** A {@link RowTree} whose first two columns are a {@link StreamId}. */
record IdTree(RowTree rows) {
    static final int ID_COLUMNS = 2;

    IdTree(Chunks chunks, int otherColumns) {
        this(new RowTree(chunks, ID_COLUMNS + otherColumns));
    }

    static StreamId idOf(RowTree.Row row) {
        return new StreamId(row.get(0) ^ Long.MIN_VALUE, row.get(1));
    }

    int size() {
        return rows.size();
    }

    int countBefore(StreamId id) {
        return rows.countBefore(first(id), sequence -> Long.compareUnsigned(sequence, id.sequence()) < 0);
    }

    int countUpTo(StreamId id) {
        return rows.countBefore(first(id), sequence -> Long.compareUnsigned(sequence, id.sequence()) <= 0);
    }

    /** The rank of the id's row, or -1. */
    int find(StreamId id) {
        int rank = countBefore(id);
        return rank < size() && idOf(rows.row(rank)).equals(id) ? rank : -1;
    }

    void insert(StreamId id, long... others) {
        rows.insert(sequence -> Long.compareUnsigned(sequence, id.sequence()) < 0, rowOf(id, others));
    }

    void replace(int rank, StreamId id, long... others) {
        rows.replace(rank, rowOf(id, others));
    }

    IdTree copyIn(Chunks copied) {
        return new IdTree(rows.copyIn(copied));
    }

    private static long[] rowOf(StreamId id, long[] others) {
        long[] row = new long[ID_COLUMNS + others.length];
        row[0] = first(id);
        row[1] = id.sequence();
        System.arraycopy(others, 0, row, ID_COLUMNS, others.length);
        return row;
    }

    /** The tree compares with a sign, and ids have none. */
    private static long first(StreamId id) {
        return id.ms() ^ Long.MIN_VALUE;
    }
}
