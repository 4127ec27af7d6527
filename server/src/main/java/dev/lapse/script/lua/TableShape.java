package dev.lapse.script.lua;

/** What an encoder needs to tell an array from a map. The highest index is -1 if any key is not a positive integer. */
record TableShape(int entries, int highestIndex) {
    /** Measures the table on top of the stack. */
    static TableShape of(LuaStack stack) {
        int entries = 0;
        int highestIndex = 0;
        for (stack.pushNil(); stack.next(-2); stack.pop(1), entries++) {
            if (highestIndex >= 0) {
                double key = stack.type(-2) == LuaType.NUMBER ? stack.number(-2) : 0;
                highestIndex = key >= 1 && key == Math.rint(key) ? Math.max(highestIndex, (int) key) : -1;
            }
        }
        return new TableShape(entries, highestIndex);
    }
}
