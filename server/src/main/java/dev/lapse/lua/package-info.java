/**
 * Lua 5.1: its values, and the machine that runs it.
 *
 * <p>It is written here because scripts are mostly calls to the server. Each crossing between Java and a C interpreter
 * cost more than the command itself, and no Java interpreter has 5.1's numbers, table order and errors, or can be
 * stopped and held to a limit of memory.
 *
 * <p>A value is {@link Values#NIL}, a {@code Boolean}, a {@code Double}, a {@link LuaString}, a {@link LuaTable}, a
 * {@link Function}, a {@link Coroutine} or {@link Values#JSON_NULL}. Where a function's results are passed on, they are
 * one value or an {@code Object[]} of any number.
 */
@NullMarked
package dev.lapse.lua;

import org.jspecify.annotations.NullMarked;
