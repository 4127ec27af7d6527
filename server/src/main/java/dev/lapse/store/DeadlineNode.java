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
    static final int HEAP_BYTES = 760;

    /** A bucket is {@code 1 << shift} milliseconds wide. */
    final int shift;

    final @Nullable DeadlineNode[] children = new DeadlineNode[BUCKETS];
    final int[] heads = new int[BUCKETS];
    final int[] counts = new int[BUCKETS];
    final long[] bytes = new long[BUCKETS];

    /** One bit for each bucket that holds anything. */
    int occupied;

    /** One bit for each list that is known to be in deadline order. */
    int sorted;

    /** The counts of each group that has had a member here. */
    private int @Nullable [] groupCounts;

    DeadlineNode(int shift) {
        this.shift = shift;
    }

    int bucketOf(long deadline) {
        return (int) (deadline >>> shift) & (BUCKETS - 1);
    }

    /** Counts one record in ({@code sign} 1) or out (-1). */
    void count(int bucket, int sign, long weight, long groups) {
        int count = counts[bucket] + sign;
        counts[bucket] = count;
        bytes[bucket] += sign * weight;
        occupied = count == 0 ? occupied & ~(1 << bucket) : occupied | 1 << bucket;
        if (groups != 0) {
            countGroups(bucket, sign, groups);
        }
    }

    void countGroups(int bucket, int amount, long groups) {
        int needed = (Long.SIZE - Long.numberOfLeadingZeros(groups)) * BUCKETS;
        if (groupCounts == null || groupCounts.length < needed) {
            groupCounts = groupCounts == null ? new int[needed] : Arrays.copyOf(groupCounts, needed);
        }
        for (long rest = groups; rest != 0; rest &= rest - 1) {
            groupCounts[Long.numberOfTrailingZeros(rest) * BUCKETS + bucket] += amount;
        }
    }

    int groupCount(int bucket, int group) {
        int index = group * BUCKETS + bucket;
        return groupCounts == null || index >= groupCounts.length ? 0 : groupCounts[index];
    }

    /** Makes a node the content of an empty bucket. */
    void adopt(int bucket, DeadlineNode child) {
        children[bucket] = child;
        occupied |= 1 << bucket;
        int groups = child.groupCounts == null ? 0 : child.groupCounts.length / BUCKETS;
        for (int part = 0; part < BUCKETS; part++) {
            counts[bucket] += child.counts[part];
            bytes[bucket] += child.bytes[part];
            for (int group = 0; group < groups; group++) {
                countGroups(bucket, child.groupCount(part, group), 1L << group);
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
