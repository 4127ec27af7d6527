/** The functions that every script has: Lua's own, less those that reach outside, and the four libraries that Redis adds. */
@NullMarked
package dev.lapse.lua.library;

import org.jspecify.annotations.NullMarked;
