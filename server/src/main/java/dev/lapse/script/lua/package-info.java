/** The sandboxed Lua 5.1 interpreter and its libraries. It reaches the server only through {@link ScriptHost}. */
@NullMarked
package dev.lapse.script.lua;

import org.jspecify.annotations.NullMarked;
