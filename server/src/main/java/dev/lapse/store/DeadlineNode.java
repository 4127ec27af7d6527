package dev.lapse.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of time in the {@link DeadlineIndex}, cut into 32 equal buckets. A bucket holds either a list of records
 * or a finer node, and knows the totals of everything under it.
 */
final class DeadlineNode {
    static final int BITS = 5;
    static final int BUCKETS = 1 << BITS;
    static final int HEAP_BYTES = 720;

    private static final long LOW_HALF = 0xffff_ffffL;

    /** A bucket is {@code 1 << shift} milliseconds wide. */
    final int shift;

    /** One bit for each bucket that holds anything. */
    int occupied;

    /** One bit for each list that is known to be in deadline order. */
    int sorted;

    /** One bit for each bucket that holds a node, so that the end of a path needs no look at {@link #children}. */
    private int branching;

    /** Two words for each bucket, which then costs one cache miss: its count and its list's head, and its bytes. */
    private final long[] words = new long[2 * BUCKETS];

    private final @Nullable DeadlineNode[] children = new DeadlineNode[BUCKETS];

    /** The counts of each group that has had a member here. */
    private int @Nullable [] groupCounts;

    DeadlineNode(int shift) {
        this.shift = shift;
    }

    int bucketOf(long deadline) {
        return (int) (deadline >>> shift) & (BUCKETS - 1);
    }

    @Nullable
    DeadlineNode child(int bucket) {
        return (branching & 1 << bucket) == 0 ? null : children[bucket];
    }

    void setChild(int bucket, @Nullable DeadlineNode child) {
        children[bucket] = child;
        branching = child == null ? branching & ~(1 << bucket) : branching | 1 << bucket;
    }

    int head(int bucket) {
        return (int) words[2 * bucket];
    }

    void setHead(int bucket, int ref) {
        words[2 * bucket] = (words[2 * bucket] & ~LOW_HALF) | Integer.toUnsignedLong(ref);
    }

    long count(int bucket) {
        return words[2 * bucket] >>> Integer.SIZE;
    }

    long bytes(int bucket) {
        return words[2 * bucket + 1];
    }

    /** Counts records of the same groups in or, with negative amounts, out. */
    void add(int bucket, long records, long bytes, long groups) {
        words[2 * bucket] += records << Integer.SIZE;
        words[2 * bucket + 1] += bytes;
        occupied = count(bucket) == 0 ? occupied & ~(1 << bucket) : occupied | 1 << bucket;
        if (groups != 0) {
            addToGroups(bucket, (int) records, groups);
        }
    }

    /** Returns the counts, which then have a place for each of these groups. */
    private int[] makeRoomFor(long groups) {
        int needed = (Long.SIZE - Long.numberOfLeadingZeros(groups)) * BUCKETS;
        if (groupCounts == null || groupCounts.length < needed) {
            groupCounts = groupCounts == null ? new int[needed] : Arrays.copyOf(groupCounts, needed);
        }
        return groupCounts;
    }

    void addToGroups(int bucket, int records, long groups) {
        int[] counts = makeRoomFor(groups);
        for (long rest = groups; rest != 0; rest &= rest - 1) {
            counts[Long.numberOfTrailingZeros(rest) * BUCKETS + bucket] += records;
        }
    }

    int groupCount(int bucket, int group) {
        int index = group * BUCKETS + bucket;
        return groupCounts == null || index >= groupCounts.length ? 0 : groupCounts[index];
    }

    /** Makes a node the content of an empty bucket. */
    void adopt(int bucket, DeadlineNode child) {
        setChild(bucket, child);
        int groups = child.groupCounts == null ? 0 : child.groupCounts.length / BUCKETS;
        for (int part = 0; part < BUCKETS; part++) {
            add(bucket, child.count(part), child.bytes(part), 0);
            for (int group = 0; group < groups; group++) {
                addToGroups(bucket, child.groupCount(part, group), 1L << group);
            }
        }
    }

    /** Zeroes the groups from {@code first} on, here and in every node below. */
    void forgetGroups(int first) {
        if (groupCounts != null) {
            groupCounts = Arrays.copyOf(groupCounts, first * BUCKETS);
        }
        for (DeadlineNode child : children) {
            if (child != null) {
                child.forgetGroups(first);
            }
        }
    }
}
