package dev.lapse.value.layout;

import dev.lapse.store.Chunks;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.function.ToIntFunction;

/**
 * A counted B+tree of rows of whole numbers, in chunks. It orders a sorted set, the deadlines of a hash's fields, and a
 * stream's blocks and pending entries.
 *
 * <p>Rows are ordered by their first column. Where those tie, the caller judges by the second, which may name something
 * outside the tree. The keys in branches are kept exact, so the caller is never asked about a row that has gone. Counts
 * turn a place in the order into a <em>rank</em> and back.
 *
 * <p>Only the root is less than a quarter full. A small tree is a root that grows, and an empty one has no chunk.
 */
public final class RowTree {
    public static final int OBJECT_BYTES = 32;

    private static final int NODE_BYTES = Chunks.capacityFor(1000);
    private static final int BRANCH_ROWS = TreeNode.rowsIn(NODE_BYTES, TreeNode.BRANCH_COLUMNS);
    private static final int FIRST_ROWS = 2;

    public interface Visitor {
        void visit(long first, long second);
    }

    /** A test that holds for the rows up to some place in the order, and for none after it. */
    public interface Prefix {
        boolean includes(long first, long second);
    }

    /** It holds until the next change. */
    public record Row(TreeNode leaf, int slot) {
        public long get(int column) {
            return leaf.get(slot, column);
        }

        /** This one and those after it. */
        public int rowsInLeaf() {
            return leaf.used() - slot;
        }

        public Row later(int rows) {
            return new Row(leaf, slot + rows);
        }
    }

    private final Chunks chunks;
    private final int columns;
    private final int leafRows;
    private int root = Chunks.NONE;
    /** Splits and merges keep the left chunk, so this stays the same while the tree has rows. */
    private int firstLeaf;

    /** The level of the root. Leaves are at level 0. */
    private int height;

    private int size;

    /** It may share the chunks with other structures. */
    public RowTree(Chunks chunks, int columns) {
        this.chunks = chunks;
        this.columns = columns;
        this.leafRows = TreeNode.rowsIn(NODE_BYTES, columns);
    }

    public int size() {
        return size;
    }

    /** Counts the rows whose first column is less than this, or equal with a second column that passes the test. */
    public int countBefore(long first, LongPredicate tieIsBefore) {
        return count(node -> node.slotsBefore(first, tieIsBefore));
    }

    public int countWhile(Prefix prefix) {
        return count(node -> node.slotsIn(prefix));
    }

    public Row row(int rank) {
        return rank == 0 && size > 0 ? new Row(read(firstLeaf, 0), 0) : find(rank, false);
    }

    /** Overwrites a row with one that has the same keys. */
    public void replace(int rank, long... row) {
        Row old = find(rank, true);
        write(old.leaf, old.slot, row);
    }

    /** Adds a row after those that {@link #countBefore} would count. */
    public void insert(LongPredicate tieIsBefore, long... row) {
        makeRoomInRoot(row[0]);
        TreeNode node = edit(root, height);
        for (int level = height; level > 0; ) {
            int before = node.slotsBefore(row[0], tieIsBefore);
            int slot = Math.max(0, before - 1);
            TreeNode child = edit(node.child(slot), level - 1);
            if (child.used() == maxRows(level - 1)) {
                split(node, slot, level - 1, row[0]);
                continue;
            }
            if (before == 0) {
                node.setKeys(0, row[0], row[1]);
            }
            node.addToCount(slot, 1);
            node = child;
            level--;
        }
        int slot = node.slotsBefore(row[0], tieIsBefore);
        node.open(slot, 1);
        write(node, slot, row);
        size++;
    }

    /** Removes a row in one descent, with no test of ties. It may not find one whose first column is that of many. */
    public boolean tryToRemove(long first, long second) {
        TreeNode top = edit(root, height);
        boolean found = removeRow(top, height, first, second);
        shrink(top, found ? 1 : 0);
        return found;
    }

    public void remove(int rank) {
        remove(rank, rank + 1, (first, second) -> {});
    }

    /** Removes the ranks from {@code from} up to but without {@code to}, a leaf at a time, showing each row. */
    public void remove(int from, int to, Visitor leaving) {
        if (from == 0 && to == 1 && tryToRemoveFirst(leaving)) {
            return;
        }
        for (int left = to - from; left > 0; ) {
            TreeNode top = edit(root, height);
            int removed = removeRun(top, height, from, left, leaving);
            left -= removed;
            shrink(top, removed);
        }
    }

    public void clear() {
        remove(0, size, (first, second) -> {});
    }

    /** Visits the ranks from {@code from} up to but without {@code to}. */
    public void forEach(int from, int to, boolean descending, Visitor visitor) {
        for (int left = to - from; left > 0; ) {
            Row first = row(descending ? from + left - 1 : to - left);
            int rows = Math.min(left, descending ? first.slot + 1 : first.leaf.used() - first.slot);
            for (int i = 0; i < rows; i++) {
                int slot = descending ? first.slot - i : first.slot + i;
                visitor.visit(first.leaf.get(slot, 0), first.leaf.get(slot, 1));
            }
            left -= rows;
        }
    }

    /** The same tree, in a copy of its chunks. */
    public RowTree copyIn(Chunks copied) {
        RowTree copy = new RowTree(copied, columns);
        copy.root = root;
        copy.firstLeaf = firstLeaf;
        copy.height = height;
        copy.size = size;
        return copy;
    }

    private int count(ToIntFunction<TreeNode> slotsBefore) {
        if (size == 0) {
            return 0;
        }
        int rows = 0;
        TreeNode node = read(root, height);
        for (int level = height; level > 0; level--) {
            int slot = Math.max(0, slotsBefore.applyAsInt(node) - 1);
            rows += node.countBefore(slot);
            node = read(node.child(slot), level - 1);
        }
        return rows + slotsBefore.applyAsInt(node);
    }

    private Row find(int rank, boolean toEdit) {
        int id = root;
        int left = Objects.checkIndex(rank, size);
        for (int level = height; level > 0; level--) {
            TreeNode node = read(id, level);
            int slot = 0;
            // A queue grows at its end, which is then found without adding up the counts.
            if (rank == size - 1) {
                slot = node.used() - 1;
                left = node.count(slot) - 1;
            }
            while (left >= node.count(slot)) {
                left -= node.count(slot++);
            }
            id = node.child(slot);
        }
        return new Row(toEdit ? edit(id, 0) : read(id, 0), left);
    }

    private void makeRoomInRoot(long first) {
        if (size == 0) {
            root = create(TreeNode.bytesFor(FIRST_ROWS, columns), 0).id;
            firstLeaf = root;
        } else if (read(root, height).used() == maxRows(height)) {
            TreeNode top = create(NODE_BYTES, height + 1);
            top.open(0, 1);
            top.describe(0, read(root, height), size);
            split(top, 0, height++, first);
            root = top.id;
        } else if (height == 0 && TreeNode.bytesFor(size + 1, columns) > chunks.capacity(root)) {
            chunks.resize(root, Math.min(NODE_BYTES, TreeNode.bytesFor(2 * size, columns)));
        }
    }

    /** A queue's usual pop, in one loop. It leaves to {@link #removeRun} a leaf that would have to be rebalanced. */
    private boolean tryToRemoveFirst(Visitor leaving) {
        if (read(firstLeaf, 0).used() <= minRows(0) + 1) {
            return false;
        }
        TreeNode leaf = edit(firstLeaf, 0);
        leaving.visit(leaf.get(0, 0), leaf.get(0, 1));
        leaf.close(0, 1);
        for (int level = height, id = root; level > 0; level--) {
            TreeNode branch = edit(id, level);
            branch.addToCount(0, -1);
            branch.setKeys(0, leaf.get(0, 0), leaf.get(0, 1));
            id = branch.child(0);
        }
        size--;
        return true;
    }

    /** Removes up to {@code limit} rows from the rank to the end of its leaf, and returns how many. */
    private int removeRun(TreeNode node, int level, int rank, int limit, Visitor leaving) {
        if (level == 0) {
            int removed = Math.min(limit, node.used() - rank);
            for (int slot = rank; slot < rank + removed; slot++) {
                leaving.visit(node.get(slot, 0), node.get(slot, 1));
            }
            node.close(rank, removed);
            return removed;
        }
        int slot = 0;
        int rankInChild = rank;
        while (rankInChild >= node.count(slot)) {
            rankInChild -= node.count(slot++);
        }
        TreeNode child = edit(node.child(slot), level - 1);
        int removed = removeRun(child, level - 1, rankInChild, limit, leaving);
        mend(node, slot, child, level - 1, removed);
        return removed;
    }

    private boolean removeRow(TreeNode node, int level, long first, long second) {
        if (level == 0) {
            int slot = node.slotOf(first, second);
            if (slot >= 0) {
                node.close(slot, 1);
            }
            return slot >= 0;
        }
        int slot = Math.max(0, node.slotsBefore(first, tie -> tie == second) - 1);
        TreeNode child = edit(node.child(slot), level - 1);
        boolean found = removeRow(child, level - 1, first, second);
        if (found) {
            mend(node, slot, child, level - 1, 1);
        }
        return found;
    }

    /** Brings a branch up to date with a child that has lost rows. */
    private void mend(TreeNode parent, int slot, TreeNode child, int level, int removed) {
        parent.addToCount(slot, -removed);
        if (child.used() < minRows(level)) {
            rebalance(parent, Math.max(0, slot - 1), level);
        } else {
            parent.setKeys(slot, child.get(0, 0), child.get(0, 1));
        }
    }

    private void shrink(TreeNode top, int removed) {
        size -= removed;
        if (size == 0 || (height > 0 && top.used() == 1)) {
            root = size == 0 ? Chunks.NONE : top.child(0);
            height = Math.max(0, height - 1);
            chunks.remove(top.id);
        }
    }

    /** Splits the full child in this slot. If the new row goes to its end, more are likely to, so little moves. */
    private void split(TreeNode parent, int slot, int level, long first) {
        TreeNode left = edit(parent.child(slot), level);
        TreeNode right = create(NODE_BYTES, level);
        int moved = first > left.get(left.used() - 1, 0) ? minRows(level) : left.used() / 2;
        left.move(left.used() - moved, moved, right, 0);
        parent.open(slot + 1, 1);
        describe(parent, slot, left, level);
        describe(parent, slot + 1, right, level);
    }

    /** Merges the child in this slot with the next, if that leaves room to spare, or else evens the two out. */
    private void rebalance(TreeNode parent, int slot, int level) {
        TreeNode left = edit(parent.child(slot), level);
        TreeNode right = edit(parent.child(slot + 1), level);
        int total = left.used() + right.used();
        int leftShare = total <= maxRows(level) - minRows(level) / 2 ? total : total / 2;
        if (left.used() > leftShare) {
            left.move(leftShare, left.used() - leftShare, right, 0);
        } else {
            right.move(0, leftShare - left.used(), left, left.used());
        }
        describe(parent, slot, left, level);
        if (right.used() > 0) {
            describe(parent, slot + 1, right, level);
        } else {
            parent.close(slot + 1, 1);
            chunks.remove(right.id);
        }
    }

    private static void describe(TreeNode parent, int slot, TreeNode child, int level) {
        parent.describe(slot, child, level == 0 ? child.used() : child.countBefore(child.used()));
    }

    private static void write(TreeNode leaf, int slot, long[] row) {
        for (int column = 0; column < row.length; column++) {
            leaf.set(slot, column, row[column]);
        }
    }

    private int maxRows(int level) {
        return level == 0 ? leafRows : BRANCH_ROWS;
    }

    private int minRows(int level) {
        return maxRows(level) / 4;
    }

    private TreeNode create(int bytes, int level) {
        TreeNode node = read(chunks.add(bytes), level);
        node.setUsed(0);
        return node;
    }

    private TreeNode read(int id, int level) {
        return new TreeNode(id, chunks.page(id), chunks.start(id), level == 0 ? columns : TreeNode.BRANCH_COLUMNS);
    }

    private TreeNode edit(int id, int level) {
        ByteBuffer page = chunks.edit(id);
        return new TreeNode(id, page, chunks.start(id), level == 0 ? columns : TreeNode.BRANCH_COLUMNS);
    }
}
