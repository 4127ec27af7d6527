package dev.lapse.lua.library;

import dev.lapse.lua.Arguments;
import dev.lapse.lua.Builtin;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaTable;
import java.util.function.ToDoubleFunction;

/** A table of functions under construction. */
public record Library(Heap heap, LuaTable table) {
    public Library(Heap heap) {
        this(heap, heap.table());
    }

    public void define(String name, Builtin.Body body) {
        table.set(name, new Builtin(heap, body));
    }

    public void defineNumeric(String name, ToDoubleFunction<Arguments> body) {
        define(name, body::applyAsDouble);
    }

    public void constant(String name, double value) {
        table.set(name, value);
    }

    public void constant(String name, String text) {
        table.set(name, heap.string(text));
    }

    /** The table, which no script can change. */
    public LuaTable finish() {
        return table.freeze();
    }
}
