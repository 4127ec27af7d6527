package dev.lapse.value.layout;

import java.nio.ByteBuffer;
import java.util.function.LongPredicate;

/**
 * One chunk of a {@link RowTree}, until the chunk next moves: a count, and then rows of whole numbers. A branch has a
 * row for each child, with the two keys of the first row under it, its chunk, and how many rows lie under it.
 */
final class TreeNode {
    static final int BRANCH_COLUMNS = 3;

    private static final int GROUP_ROWS = 8;
    private static final int ROWS_AT = Long.BYTES;
    private static final int COUNT_AT = 2 * Long.BYTES;
    private static final int CHILD_AT = COUNT_AT + Integer.BYTES;

    final int id;

    private final ByteBuffer page;
    private final int start;
    private final int rowBytes;

    TreeNode(int id, ByteBuffer page, int start, int columns) {
        this.id = id;
        this.page = page;
        this.start = start;
        this.rowBytes = columns * Long.BYTES;
    }

    static int bytesFor(int rows, int columns) {
        return ROWS_AT + rows * columns * Long.BYTES;
    }

    static int rowsIn(int bytes, int columns) {
        return (bytes - ROWS_AT) / (columns * Long.BYTES);
    }

    int used() {
        return page.getInt(start);
    }

    void setUsed(int rows) {
        page.putInt(start, rows);
    }

    long get(int slot, int column) {
        return page.getLong(at(slot) + column * Long.BYTES);
    }

    void set(int slot, int column, long number) {
        page.putLong(at(slot) + column * Long.BYTES, number);
    }

    void setKeys(int slot, long first, long second) {
        page.putLong(at(slot), first).putLong(at(slot) + Long.BYTES, second);
    }

    int child(int slot) {
        return page.getInt(at(slot) + CHILD_AT);
    }

    int count(int slot) {
        return page.getInt(at(slot) + COUNT_AT);
    }

    void addToCount(int slot, int rows) {
        page.putInt(at(slot) + COUNT_AT, count(slot) + rows);
    }

    /** Makes the slot of a branch stand for this child, which has so many rows under it. */
    void describe(int slot, TreeNode child, int rows) {
        setKeys(slot, child.get(0, 0), child.get(0, 1));
        page.putInt(at(slot) + COUNT_AT, rows).putInt(at(slot) + CHILD_AT, child.id);
    }

    /** How many rows lie under the slots of a branch before this one. */
    int countBefore(int slot) {
        int rows = 0;
        for (int i = 0; i < slot; i++) {
            rows += count(i);
        }
        return rows;
    }

    /**
     * See {@link RowTree#countBefore}. It counts groups of rows, and then the rows in one. Unlike the steps of a binary search
     * those reads do not wait for each other, which matters since most of them miss the cache.
     */
    int slotsBefore(long first, LongPredicate tieIsBefore) {
        int used = used();
        int low = slotsBelow(first, used);
        if (low == used || get(low, 0) != first) {
            return low;
        }
        for (int high = first == Long.MAX_VALUE ? used : slotsBelow(first + 1, used); low < high; ) {
            int middle = (low + high) >>> 1;
            if (tieIsBefore.test(get(middle, 1))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The slot of a row with these keys, if it is among the first few with its first key, or else -1. */
    int slotOf(long first, long second) {
        int used = used();
        int low = slotsBelow(first, used);
        for (int slot = low; slot < Math.min(used, low + GROUP_ROWS); slot++) {
            if (get(slot, 1) == second && get(slot, 0) == first) {
                return slot;
            }
        }
        return -1;
    }

    private int slotsBelow(long first, int used) {
        int low = 0;
        for (int slot = GROUP_ROWS - 1; slot < used; slot += GROUP_ROWS) {
            low += get(slot, 0) < first ? GROUP_ROWS : 0;
        }
        int end = Math.min(used, low + GROUP_ROWS - 1);
        for (int slot = low; slot < end; slot++) {
            low += get(slot, 0) < first ? 1 : 0;
        }
        return low;
    }

    int slotsIn(RowTree.Prefix prefix) {
        int low = 0;
        for (int high = used(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (prefix.includes(get(middle, 0), get(middle, 1))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    void open(int slot, int rows) {
        copy(slot, used() - slot, this, slot + rows);
        setUsed(used() + rows);
    }

    void close(int slot, int rows) {
        copy(slot + rows, used() - slot - rows, this, slot);
        setUsed(used() - rows);
    }

    void move(int slot, int rows, TreeNode target, int targetSlot) {
        target.open(targetSlot, rows);
        copy(slot, rows, target, targetSlot);
        close(slot, rows);
    }

    private void copy(int slot, int rows, TreeNode target, int targetSlot) {
        if (rows > 0) {
            target.page.put(target.at(targetSlot), page, at(slot), rows * rowBytes);
        }
    }

    private int at(int slot) {
        return start + ROWS_AT + slot * rowBytes;
    }
}
