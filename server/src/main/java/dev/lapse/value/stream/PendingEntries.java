package dev.lapse.value.stream;

import static java.util.Objects.requireNonNull;

/** A look at a group's pending entries, or at one consumer's share of them, in the order of their ids. */
public final class PendingEntries {
    private final ConsumerGroup group;
    private final IdTree ids;
    private final boolean whole;

    PendingEntries(ConsumerGroup group, IdTree ids, boolean whole) {
        this.group = group;
        this.ids = ids;
        this.whole = whole;
    }

    public int size() {
        return ids.size();
    }

    public boolean isEmpty() {
        return size() == 0;
    }

    /** The rank of the first entry from this id on. */
    public int countBefore(StreamId id) {
        return ids.countBefore(id);
    }

    /** The rank of the first entry after this id. */
    public int countUpTo(StreamId id) {
        return ids.countUpTo(id);
    }

    public StreamId idAt(int rank) {
        return IdTree.idOf(ids.rows().row(rank));
    }

    public PendingEntry at(int rank) {
        return whole ? group.entryOf(ids.rows().row(rank)) : requireNonNull(group.pending(idAt(rank)));
    }
}
