package dev.lapse.lua.library;

import dev.lapse.lua.Arguments;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Values;

/**
 * One call of {@code table.sort}: quicksort around the median of three. Java's own sort would leave equal elements in
 * another order than Redis does, and a queue's script may well have jobs of equal priority.
 */
record Sorter(Arguments arguments, LuaTable table, Object order) {
    static Object sort(Arguments arguments) {
        LuaTable table = arguments.table(1);
        new Sorter(arguments, table, arguments.has(2) ? arguments.function(2) : Values.NIL).sort(1, table.length());
        return Values.NONE;
    }

    /** It recurses into the shorter part only, which bounds its depth. */
    private void sort(int first, int last) {
        int low = first;
        int high = last;
        while (low < high && putInOrder(low, high)) {
            int pivot = partition(low, high);
            if (pivot - low < high - pivot) {
                sort(low, pivot - 1);
                low = pivot + 1;
            } else {
                sort(pivot + 1, high);
                high = pivot - 1;
            }
        }
    }

    /** Orders the two ends and the middle. Returns whether there are more elements than those. */
    private boolean putInOrder(int low, int high) {
        swapIfReversed(low, high);
        int middle = (low + high) >>> 1;
        if (middle > low && !swapIfReversed(low, middle)) {
            swapIfReversed(middle, high);
        }
        return high - low > 2;
    }

    private boolean swapIfReversed(int earlier, int later) {
        boolean reversed = precedes(table.get(later), table.get(earlier));
        if (reversed) {
            swap(earlier, later);
        }
        return reversed;
    }

    /** Returns where the middle element has come to lie, with no greater one before it and no lesser one after it. */
    private int partition(int low, int high) {
        swap((low + high) >>> 1, high - 1);
        Object pivot = table.get(high - 1);
        arguments.pin(pivot);
        int up = low;
        int down = high - 1;
        while (true) {
            while (precedes(table.get(++up), pivot)) {
                require(up <= high);
            }
            while (precedes(pivot, table.get(--down))) {
                require(down >= low);
            }
            if (down < up) {
                swap(high - 1, up);
                return up;
            }
            swap(up, down);
        }
    }

    private static void require(boolean withinRange) {
        if (!withinRange) {
            throw new LuaError("invalid order function for sorting");
        }
    }

    private boolean precedes(Object left, Object right) {
        arguments.heap().step();
        return Values.isNil(order)
                ? arguments.machine().operators().less(left, right)
                : Values.isTrue(Values.first(arguments.machine().call(order, left, right)));
    }

    private void swap(int one, int other) {
        Object first = table.get(one);
        table.setAgain(one, table.get(other));
        table.setAgain(other, first);
    }
}
