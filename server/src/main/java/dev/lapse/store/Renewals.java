package dev.lapse.store;

/**
 * Stands in front of a {@link DeadlineIndex}, and moves renewed records in it a few dozen at a time. One move is a chain
 * of cache misses, where those of many overlap, and records that were renewed together mostly go to one bucket.
 *
 * <p>A record has its new deadline at once. No one sees the index lag, since {@link #settled()} is the only way to it.
 */
final class Renewals {
    private static final int CAPACITY = 32;

    private final DeadlineIndex index;
    private final Records records;
    private final Prefetcher prefetcher;
    private final int[] refs = new int[CAPACITY];
    private final long[] oldDeadlines = new long[CAPACITY];
    private final long[] weights = new long[CAPACITY];
    private final long[] groups = new long[CAPACITY];
    private int count;
    private long earliest = Store.NEVER;

    Renewals(DeadlineIndex index, Records records, Prefetcher prefetcher) {
        this.index = index;
        this.records = records;
        this.prefetcher = prefetcher;
    }

    /** Gives a record that is in the index another deadline. */
    void renew(int ref, long deadline, long weight, long groupsOfRecord) {
        long old = records.deadline(ref);
        if (old == deadline) {
            return;
        }
        records.setDeadline(ref, deadline);
        earliest = Math.min(earliest, deadline);
        refs[count] = ref;
        oldDeadlines[count] = old;
        weights[count] = weight;
        groups[count++] = groupsOfRecord;
        if (count == CAPACITY) {
            settle();
        }
    }

    /** See {@link DeadlineIndex#earliestBound()}. Every turn asks, so it moves nothing. */
    long earliestBound() {
        return Math.min(earliest, index.earliestBound());
    }

    DeadlineIndex settled() {
        if (count > 0) {
            settle();
        }
        return index;
    }

    /** All go out before any goes in, since a bucket that splits sorts its records by their present deadlines. */
    private void settle() {
        prefetcher.runNeighbours(refs, count);
        int moving = takeOut();
        count = 0;
        earliest = Store.NEVER;
        for (int first = 0, end; first < moving; first = end) {
            long deadline = records.deadline(refs[first]);
            long weight = weights[first];
            for (end = first + 1; end < moving && goesWith(end, deadline, groups[first]); end++) {
                weight += weights[end];
            }
            index.addAll(refs, first, end, weight, groups[first]);
        }
    }

    private boolean goesWith(int place, long deadline, long wantedGroups) {
        return groups[place] == wantedGroups && records.deadline(refs[place]) == deadline;
    }

    /** Leaves each record here once, and returns how many there are. One that is out already links to itself. */
    private int takeOut() {
        int taken = 0;
        for (int i = 0; i < count; i++) {
            int ref = refs[i];
            if (records.next(ref) != ref) {
                index.remove(ref, oldDeadlines[i], weights[i], groups[i]);
                records.setNext(ref, ref);
                refs[taken] = ref;
                weights[taken] = weights[i];
                groups[taken++] = groups[i];
            }
        }
        return taken;
    }
}
