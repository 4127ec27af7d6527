package dev.lapse.store;

/**
 * Stands in front of a {@link DeadlineIndex}, and moves renewed records in it a few dozen at a time. One move is a chain
 * of cache misses, where those of many overlap, and records that were renewed together mostly go to one bucket.
 *
 * <p>A record has its new deadline at once. No one sees the index lag, since {@link #settled()} is the only way to it.
 *
 */
final class Renewals {
    private static final int CAPACITY = 32;

    private final DeadlineIndex index;
    private final Records records;
    private final Prefetcher prefetcher;
    private int[] refs = {};
    private long[] oldDeadlines = {};
    private long[] weights = {};
    private long[] groups = {};
    private int count;

    private long earliest = RecordStore.NEVER;

    Renewals(DeadlineIndex index, Records records, Prefetcher prefetcher) {
        this.index = index;
        this.records = records;
        this.prefetcher = prefetcher;
    }

    /** Gives a record that is in the index another deadline. */
    void renew(int ref, long deadline, long weight, long groupsOfRecord) {
        if (count == refs.length) {
            makeRoom();
        }
        refs[count] = ref;
        oldDeadlines[count] = records.deadline(ref);
        weights[count] = weight;
        groups[count++] = groupsOfRecord;
        records.setDeadline(ref, deadline);
        earliest = Math.min(earliest, deadline);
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

    void release() {
        index.release();
    }

    /** Most databases never see a renewal, so the arrays wait for the first. */
    private void makeRoom() {
        if (count > 0) {
            settle();
            return;
        }
        oldDeadlines = new long[CAPACITY];
        weights = new long[CAPACITY];
        groups = new long[CAPACITY];
        refs = new int[CAPACITY];
    }

    /** All go out before any goes in, since a bucket that splits sorts its records by their present deadlines. */
    private void settle() {
        prefetcher.runNeighbours(refs, count);
        takeOut();
        while (count > 0) {
            putLastRunBack();
        }
        earliest = RecordStore.NEVER;
    }

    /** A record that was renewed twice is out after the first time, and is kept once. */
    private void takeOut() {
        int takenOut = 0;
        for (int i = 0; i < count; i++) {
            if (index.remove(refs[i], oldDeadlines[i], weights[i], groups[i])) {
                refs[takenOut] = refs[i];
                weights[takenOut] = weights[i];
                groups[takenOut++] = groups[i];
            }
        }
        count = takenOut;
    }

    private void putLastRunBack() {
        int first = count - 1;
        long deadline = records.deadline(refs[first]);
        long weight = weights[first];
        while (first > 0 && groups[first - 1] == groups[first] && records.deadline(refs[first - 1]) == deadline) {
            weight += weights[--first];
        }
        index.addAll(refs, first, count, weight, groups[first]);
        count = first;
    }
}
