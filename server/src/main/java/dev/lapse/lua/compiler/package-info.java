/** Turns Lua's source into instructions, in one pass. {@link Compiler} is the way in. */
@NullMarked
package dev.lapse.lua.compiler;

import org.jspecify.annotations.NullMarked;
