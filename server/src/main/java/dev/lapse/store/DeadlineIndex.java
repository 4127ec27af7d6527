package dev.lapse.store;

import static dev.lapse.store.Arena.NONE;
import static dev.lapse.store.DeadlineNode.BITS;
import static dev.lapse.store.DeadlineNode.BUCKETS;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;

/**
 * Orders timed records by deadline, and counts those that are due at any instant without visiting them.
 *
 * <p>It is a radix tree over the deadline's bits. A bucket lists its records, linked through the records themselves,
 * until it holds more than {@value #SPLIT_ABOVE}; then it becomes a finer node, down to buckets of one millisecond,
 * which hold any number. Adding and removing walk one short path. A count adds up the buckets to the left of one path
 * and looks through at most one short list.
 *
 * <p>Nothing in it moves as time passes, as entries do in a timer wheel. Every answer depends only on the records and
 * the instant asked about, so the clock may step either way.
 */
final class DeadlineIndex {
    private static final int SPLIT_ABOVE = 128;
    private static final int MERGE_AT = 16;

    /** More records than this are too many to visit between two turns. */
    private static final int CROWD = 2048;

    /** What is totalled for a record. Neither may change while it is in the index. */
    interface Measures {
        long weight(int ref);

        /** One bit for each group that the record is counted in. */
        long groups(int ref);
    }

    private interface BucketTotal {
        long of(DeadlineNode node, int bucket);
    }

    private final Memory memory;
    private final Records records;
    private final Measures measures;
    private final int[] single = new int[1];
    private DeadlineNode root = new DeadlineNode(0);
    private long rootStart;
    private long size;
    private long nodes;
    private double deadlineSum;
    private long earliestBound = RecordStore.NEVER;

    DeadlineIndex(Memory memory, Records records, Measures measures) {
        this.memory = memory;
        this.records = records;
        this.measures = measures;
    }

    long size() {
        return size;
    }

    double deadlineSum() {
        return deadlineSum;
    }

    /** No record has an earlier deadline. It is exact just after {@link #first()}. */
    long earliestBound() {
        return earliestBound;
    }

    void add(int ref) {
        single[0] = ref;
        addAll(single, 0, 1, measures.weight(ref), measures.groups(ref));
    }

    /** Adds records that have one deadline and the same groups, and so much weight together. */
    void addAll(int[] refs, int from, int to, long weight, long groups) {
        long deadline = records.deadline(refs[from]);
        if (size == 0) {
            rootStart = startOfNode(deadline, root.shift);
        }
        while (!covers(deadline)) {
            growRoot();
        }

        size += to - from;
        deadlineSum += (double) deadline * (to - from);
        earliestBound = Math.min(earliestBound, deadline);
        DeadlineNode node = countAlong(deadline, to - from, weight, groups);
        int bucket = node.bucketOf(deadline);
        for (int i = from; i < to; i++) {
            link(node, bucket, refs[i]);
        }
        splitIfCrowded(node, bucket);
    }

    void remove(int ref) {
        remove(ref, records.deadline(ref), measures.weight(ref), measures.groups(ref));
    }

    /** Takes a record out from under the deadline that it was added with. Returns false if it is out already. */
    boolean remove(int ref, long deadline, long weight, long groups) {
        if (!records.isListed(ref)) {
            return false;
        }
        size--;
        deadlineSum = size == 0 ? 0 : deadlineSum - (double) deadline;
        extract(ref, deadline, weight, groups);
        records.markUnlisted(ref);
        shrinkRoot();
        return true;
    }

    /** Counts a record that is already here in more groups. */
    void join(int ref, long groups) {
        long deadline = records.deadline(ref);
        for (DeadlineNode node = root; node != null; node = node.child(node.bucketOf(deadline))) {
            node.addToGroups(node.bucketOf(deadline), 1, groups);
        }
    }

    void forgetGroups(int first) {
        root.forgetGroups(first);
    }

    /** The record with the earliest deadline. */
    int first() {
        earliestBound = RecordStore.NEVER;
        for (DeadlineNode node = root; size > 0; ) {
            int bucket = Integer.numberOfTrailingZeros(node.occupied);
            DeadlineNode child = node.child(bucket);
            if (child == null) {
                if (node.shift > 0 && (node.sorted & 1 << bucket) == 0) {
                    sort(node, bucket);
                }
                earliestBound = records.deadline(node.head(bucket));
                return node.head(bucket);
            }
            node = child;
        }
        return NONE;
    }

    /** Uniform over deadlines. Among very many records of one millisecond it favours the newest. */
    int random(RandomGenerator random) {
        return size == 0 ? NONE : near(random.nextLong(size), false);
    }

    /** A record from the bucket that holds this rank. If {@code exactly}, it has the deadline of that rank. */
    int near(long rank, boolean exactly) {
        long left = rank;
        for (DeadlineNode node = root; ; ) {
            int bucket = 0;
            while (left >= node.count(bucket)) {
                left -= node.count(bucket++);
            }
            DeadlineNode child = node.child(bucket);
            if (child == null) {
                if (exactly && node.shift > 0) {
                    sort(node, bucket);
                }
                int ref = node.head(bucket);
                for (long steps = left % (SPLIT_ABOVE + 1); steps > 0; steps--) {
                    ref = records.next(ref);
                }
                return ref;
            }
            node = child;
        }
    }

    long countBefore(long instant) {
        return totalBefore(instant, DeadlineNode::count, ref -> 1);
    }

    long countBefore(long instant, int group) {
        return totalBefore(
                instant, (node, bucket) -> node.groupCount(bucket, group), ref -> measures.groups(ref) >>> group & 1);
    }

    long weightBefore(long instant) {
        return totalBefore(instant, DeadlineNode::bytes, measures::weight);
    }

    /**
     * Visits the records of any of the groups from an instant on, a bucket at a time, until it has looked at about
     * {@code effort} records or has come to a crowded millisecond.
     *
     * @return the deadline before which it has visited them all
     */
    long visitFrom(long instant, long groups, int effort, IntConsumer visitor) {
        return visit(root, rootStart, instant, groups, new int[] {effort}, visitor);
    }

    void release() {
        countNodes(-nodes);
    }

    private long totalBefore(long instant, BucketTotal ofBucket, IntToLongFunction ofRecord) {
        if (instant <= earliestBound || instant <= rootStart) {
            return 0;
        }
        long total = 0;
        DeadlineNode node = root;
        int boundary = covers(instant) ? node.bucketOf(instant) : BUCKETS;
        while (true) {
            for (int bucket = 0; bucket < boundary; bucket++) {
                total += ofBucket.of(node, bucket);
            }
            if (boundary == BUCKETS || node.shift == 0) {
                return total;
            }
            DeadlineNode child = node.child(boundary);
            if (child == null) {
                break;
            }
            node = child;
            boundary = node.bucketOf(instant);
        }
        for (int ref = node.head(boundary); ref != NONE; ref = records.next(ref)) {
            total += records.deadline(ref) < instant ? ofRecord.applyAsLong(ref) : 0;
        }
        return total;
    }

    /** Enters only buckets that have a member and end after the instant. */
    private long visit(DeadlineNode node, long start, long instant, long groups, int[] effort, IntConsumer visitor) {
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            long bucketStart = start | (long) bucket << node.shift;
            if (bucketStart >>> node.shift < instant >>> node.shift || !hasMember(node, bucket, groups)) {
                continue;
            }
            if (effort[0] <= 0 || (node.shift == 0 && node.count(bucket) > CROWD)) {
                return bucketStart;
            }
            DeadlineNode child = node.child(bucket);
            long stop = child == null ? RecordStore.NEVER : visit(child, bucketStart, instant, groups, effort, visitor);
            if (stop != RecordStore.NEVER) {
                return stop;
            }
            for (int ref = node.head(bucket); ref != NONE; ref = records.next(ref), effort[0]--) {
                if (records.deadline(ref) >= instant && (measures.groups(ref) & groups) != 0) {
                    visitor.accept(ref);
                }
            }
        }
        return RecordStore.NEVER;
    }

    private static boolean hasMember(DeadlineNode node, int bucket, long groups) {
        for (long rest = groups; rest != 0; rest &= rest - 1) {
            if (node.groupCount(bucket, Long.numberOfTrailingZeros(rest)) > 0) {
                return true;
            }
        }
        return false;
    }

    private void extract(int ref, long deadline, long weight, long groups) {
        for (DeadlineNode node = root; ; ) {
            int bucket = node.bucketOf(deadline);
            if (node.child(bucket) != null && node.count(bucket) <= MERGE_AT) {
                merge(node, bucket);
            }
            node.add(bucket, -1, -weight, groups);
            DeadlineNode child = node.child(bucket);
            if (child == null) {
                unlink(node, bucket, ref);
                return;
            }
            node = child;
        }
    }

    /** Counts records in along the deadline's path, and returns the node that is to list them. */
    private DeadlineNode countAlong(long deadline, int count, long weight, long groups) {
        for (DeadlineNode node = root; ; ) {
            int bucket = node.bucketOf(deadline);
            node.add(bucket, count, weight, groups);
            DeadlineNode child = node.child(bucket);
            if (child == null) {
                return node;
            }
            node = child;
        }
    }

    private void splitIfCrowded(DeadlineNode node, int bucket) {
        if (node.shift == 0 || node.count(bucket) <= SPLIT_ABOVE) {
            return;
        }
        DeadlineNode finer = new DeadlineNode(node.shift - BITS);
        for (int ref = node.head(bucket), next; ref != NONE; ref = next) {
            next = records.next(ref);
            int part = finer.bucketOf(records.deadline(ref));
            finer.add(part, 1, measures.weight(ref), measures.groups(ref));
            link(finer, part, ref);
        }
        node.setHead(bucket, NONE);
        node.setChild(bucket, finer);
        countNodes(1);
        for (int part = 0; part < BUCKETS; part++) {
            splitIfCrowded(finer, part);
        }
    }

    /** Turns a node that has few records left back into a list, so that renewals leave no nodes behind. */
    private void merge(DeadlineNode node, int bucket) {
        DeadlineNode finer = node.child(bucket);
        if (finer != null) {
            node.setChild(bucket, null);
            countNodes(-1);
            for (int rest = finer.occupied; rest != 0; rest &= rest - 1) {
                int part = Integer.numberOfTrailingZeros(rest);
                merge(finer, part);
                for (int ref = finer.head(part), next; ref != NONE; ref = next) {
                    next = records.next(ref);
                    link(node, bucket, ref);
                }
            }
        }
    }

    private void sort(DeadlineNode node, int bucket) {
        List<Integer> refs = new ArrayList<>();
        for (int ref = node.head(bucket); ref != NONE; ref = records.next(ref)) {
            refs.add(ref);
        }
        refs.sort(Comparator.<Integer>comparingLong(records::deadline).reversed());
        node.setHead(bucket, NONE);
        for (int i = 0; i < refs.size(); i++) {
            link(node, bucket, refs.get(i));
        }
        node.sorted |= 1 << bucket;
    }

    private void link(DeadlineNode node, int bucket, int ref) {
        int head = node.head(bucket);
        records.linkBefore(ref, head);
        if (head != NONE) {
            records.setPrevious(head, ref);
        }
        node.setHead(bucket, ref);
        node.sorted &= ~(1 << bucket);
    }

    private void unlink(DeadlineNode node, int bucket, int ref) {
        long links = records.links(ref);
        int previous = (int) links;
        int next = (int) (links >>> Integer.SIZE);
        if (previous == NONE) {
            node.setHead(bucket, next);
        } else {
            records.setNext(previous, next);
        }
        if (next != NONE) {
            records.setPrevious(next, previous);
        }
    }

    private static long startOfNode(long deadline, int shift) {
        return deadline >>> shift >>> BITS << BITS << shift;
    }

    private boolean covers(long deadline) {
        return startOfNode(deadline, root.shift) == rootStart;
    }

    /** The root is only as wide as the deadlines are spread, which keeps every path short. */
    private void growRoot() {
        DeadlineNode wider = new DeadlineNode(root.shift + BITS);
        wider.adopt(wider.bucketOf(rootStart), root);
        countNodes(1);
        root = wider;
        rootStart = startOfNode(rootStart, wider.shift);
    }

    private void shrinkRoot() {
        if (Integer.bitCount(root.occupied) == 1) {
            int bucket = Integer.numberOfTrailingZeros(root.occupied);
            DeadlineNode only = root.child(bucket);
            if (only != null) {
                rootStart |= (long) bucket << root.shift;
                root = only;
                countNodes(-1);
            }
        }
    }

    private void countNodes(long change) {
        nodes += change;
        memory.addIndexBytes(change * DeadlineNode.HEAP_BYTES);
    }
}
