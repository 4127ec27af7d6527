package dev.lapse.lua;

/** A function, written in Lua or in Java. */
public abstract sealed class Function extends Collectable permits Closure, Builtin {
    Function() {}

    @Override
    final String typeName() {
        return "function";
    }
}
