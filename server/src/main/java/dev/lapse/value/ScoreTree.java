package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;

/**
 * A counted B+tree of entries (see {@link Element}), ordered by score and then by key.
 *
 * <p>A node keeps its scores in a primitive array, so a search touches an entry only where scores tie. A branch's slot
 * holds a child, the number of entries under it, and the least of them. Counts turn a place in the order into a rank and
 * back. The least entries are kept exact, so the tree never holds on to one that was removed.
 *
 * <p>Only the root has fewer than {@link #MIN_SLOTS} slots in use.
 */
final class ScoreTree {
    private static final int MAX_SLOTS = 64;
    private static final int MIN_SLOTS = MAX_SLOTS / 4;

    /** Two nodes merge only into one with room to spare, so that it does not split again at once. */
    private static final int MAX_MERGED_SLOTS = MAX_SLOTS - MIN_SLOTS / 2;

    private Node root = new Node();
    private long nodeBytes = root.memoryBytes();

    long memoryBytes() {
        return nodeBytes;
    }

    /** Adds an entry whose key is absent. */
    void insert(double score, byte[] entry) {
        if (root.used == MAX_SLOTS) {
            Branch top = counted(new Branch());
            top.adopt(0, root);
            root = top;
        }
        Node node = root;
        while (node instanceof Branch branch) {
            int slot = branch.slotsUpTo(score, entry) - 1;
            if (branch.children[Math.max(slot, 0)].used == MAX_SLOTS) {
                split(branch, Math.max(slot, 0));
                continue;
            }
            if (slot < 0) {
                slot = 0;
                branch.set(slot, score, entry);
            }
            branch.counts[slot]++;
            node = branch.children[slot];
        }
        int slot = node.slotsUpTo(score, entry);
        node.open(slot, 1);
        node.set(slot, score, entry);
    }

    /** The rank of an entry that is present. */
    int rank(double score, byte[] entry) {
        int rank = 0;
        Node node = root;
        while (node instanceof Branch branch) {
            int slot = branch.slotsUpTo(score, entry) - 1;
            rank += branch.countBefore(slot);
            node = branch.children[slot];
        }
        return rank + node.slotsUpTo(score, entry) - 1;
    }

    int countWhile(SortedSetValue.Prefix prefix) {
        int count = 0;
        Node node = root;
        while (node instanceof Branch branch) {
            int slot = Math.max(0, branch.slotsIn(prefix) - 1);
            count += branch.countBefore(slot);
            node = branch.children[slot];
        }
        return count + node.slotsIn(prefix);
    }

    /** Visits the keys and scores of the ranks from {@code from} up to but without {@code to}. */
    void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
        if (from >= to) {
            return;
        }
        Node node = root;
        // A queue is read at its start, and a loop gets there sooner than the general walk does.
        while (node instanceof Branch branch && to <= branch.counts[0]) {
            node = branch.children[0];
        }
        node.forEach(from, to, descending, visitor);
    }

    /** Removes the ranks from {@code from} up to but without {@code to}, a leaf at a time, showing each entry. */
    void remove(int from, int to, Consumer<byte[]> leaving) {
        for (int left = to - from; left > 0; ) {
            left -= removeRun(root, from, left, leaving);
            if (root instanceof Branch branch && branch.used == 1) {
                nodeBytes -= branch.memoryBytes();
                root = branch.children[0];
            }
        }
    }

    /** Removes up to {@code limit} entries from the rank to the end of its leaf, and returns how many. */
    private int removeRun(Node node, int rank, int limit, Consumer<byte[]> leaving) {
        if (!(node instanceof Branch branch)) {
            int removed = Math.min(limit, node.used - rank);
            for (int slot = rank; slot < rank + removed; slot++) {
                leaving.accept(node.entries[slot]);
            }
            node.close(rank, removed);
            return removed;
        }
        int slot = 0;
        int rankInChild = rank;
        while (rankInChild >= branch.counts[slot]) {
            rankInChild -= branch.counts[slot++];
        }
        Node child = branch.children[slot];
        int removed = removeRun(child, rankInChild, limit, leaving);
        branch.counts[slot] -= removed;
        if (child.used < MIN_SLOTS) {
            rebalance(branch, Math.max(0, slot - 1));
        } else if (rankInChild == 0) {
            branch.set(slot, child.scores[0], child.entries[0]);
        }
        return removed;
    }

    private void split(Branch parent, int slot) {
        Node left = parent.children[slot];
        Node right = counted(left instanceof Branch ? new Branch() : new Node());
        left.move(MAX_SLOTS / 2, MAX_SLOTS / 2, right, 0);
        parent.describe(slot);
        parent.adopt(slot + 1, right);
    }

    /** Merges the child in this slot with the next, or evens the two out. */
    private void rebalance(Branch parent, int slot) {
        Node left = parent.children[slot];
        Node right = parent.children[slot + 1];
        int total = left.used + right.used;
        int leftShare = total <= MAX_MERGED_SLOTS ? total : total / 2;
        if (left.used > leftShare) {
            left.move(leftShare, left.used - leftShare, right, 0);
        } else {
            right.move(0, leftShare - left.used, left, left.used);
        }
        parent.describe(slot);
        if (right.used > 0) {
            parent.describe(slot + 1);
        } else {
            parent.close(slot + 1, 1);
            nodeBytes -= right.memoryBytes();
        }
    }

    private <N extends Node> N counted(N node) {
        nodeBytes += node.memoryBytes();
        return node;
    }

    /** A leaf, and what a branch shares with one. */
    private static class Node {
        private static final int BYTES = 56 + MAX_SLOTS * (Double.BYTES + Integer.BYTES);

        final double[] scores = new double[MAX_SLOTS];
        final byte[][] entries = new byte[MAX_SLOTS][];
        int used;

        /** How many slots come before this entry or hold it. */
        final int slotsUpTo(double score, byte[] entry) {
            int low = 0;
            for (int high = used; low < high; ) {
                int middle = (low + high) >>> 1;
                double own = scores[middle];
                if (own < score || (own == score && compareKeys(entries[middle], entry) <= 0)) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }

        final int slotsIn(SortedSetValue.Prefix prefix) {
            int low = 0;
            for (int high = used; low < high; ) {
                int middle = (low + high) >>> 1;
                if (prefix.includes(Element.key(entries[middle]), scores[middle])) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }

        final void set(int slot, double score, byte[] entry) {
            scores[slot] = score;
            entries[slot] = entry;
        }

        final void open(int slot, int count) {
            copy(slot, used - slot, this, slot + count);
            used += count;
        }

        final void close(int slot, int count) {
            copy(slot + count, used - slot - count, this, slot);
            used -= count;
            forget(used, used + count);
        }

        final void move(int slot, int count, Node target, int targetSlot) {
            target.open(targetSlot, count);
            copy(slot, count, target, targetSlot);
            close(slot, count);
        }

        void copy(int slot, int count, Node target, int targetSlot) {
            System.arraycopy(scores, slot, target.scores, targetSlot, count);
            System.arraycopy(entries, slot, target.entries, targetSlot, count);
        }

        void forget(int from, int to) {
            Arrays.fill(entries, from, to, null);
        }

        /** How many entries lie under the slots before this one. */
        int countBefore(int slot) {
            return slot;
        }

        void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
            for (int step = 0; step < to - from; step++) {
                int slot = descending ? to - 1 - step : from + step;
                visitor.accept(Element.key(entries[slot]), scores[slot]);
            }
        }

        int memoryBytes() {
            return BYTES;
        }

        private static int compareKeys(byte[] one, byte[] other) {
            return Element.key(one).compareTo(Element.key(other));
        }
    }

    private static final class Branch extends Node {
        private static final int EXTRA_BYTES = 40 + MAX_SLOTS * 2 * Integer.BYTES;

        final Node[] children = new Node[MAX_SLOTS];
        final int[] counts = new int[MAX_SLOTS];

        void adopt(int slot, Node child) {
            open(slot, 1);
            children[slot] = child;
            describe(slot);
        }

        /** Brings a slot up to date with its child. */
        void describe(int slot) {
            Node child = children[slot];
            set(slot, child.scores[0], child.entries[0]);
            counts[slot] = child.countBefore(child.used);
        }

        @Override
        void copy(int slot, int count, Node target, int targetSlot) {
            super.copy(slot, count, target, targetSlot);
            System.arraycopy(children, slot, ((Branch) target).children, targetSlot, count);
            System.arraycopy(counts, slot, ((Branch) target).counts, targetSlot, count);
        }

        @Override
        void forget(int from, int to) {
            super.forget(from, to);
            Arrays.fill(children, from, to, null);
        }

        @Override
        int countBefore(int slot) {
            int count = 0;
            for (int i = 0; i < slot; i++) {
                count += counts[i];
            }
            return count;
        }

        @Override
        void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
            if (descending) {
                for (int slot = used - 1, end = countBefore(used); end > from; end -= counts[slot--]) {
                    visitOverlap(slot, from - end + counts[slot], to - end + counts[slot], true, visitor);
                }
            } else {
                for (int slot = 0, start = 0; start < to; start += counts[slot++]) {
                    visitOverlap(slot, from - start, to - start, false, visitor);
                }
            }
        }

        private void visitOverlap(int slot, int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
            if (to > 0 && from < counts[slot]) {
                children[slot].forEach(Math.max(from, 0), Math.min(to, counts[slot]), descending, visitor);
            }
        }

        @Override
        int memoryBytes() {
            return super.memoryBytes() + EXTRA_BYTES;
        }
    }
}
