package dev.lapse.lua.library;

import dev.lapse.lua.LuaTable;

/** What an encoder needs to tell an array from a map. The highest index is -1 if any key is not a positive integer. */
record TableShape(int entries, int highestIndex) {
    static TableShape of(LuaTable table) {
        int entries = 0;
        int highestIndex = 0;
        for (int place = table.nextPlace(-1); place >= 0; place = table.nextPlace(place), entries++) {
            if (highestIndex >= 0) {
                double key = table.keyAt(place) instanceof Double number ? number : 0;
                highestIndex = key >= 1 && key == Math.rint(key) ? Math.max(highestIndex, (int) key) : -1;
            }
        }
        return new TableShape(entries, highestIndex);
    }
}
