/** What a script knows of the server: its API, replies and errors. It reaches the server only through {@link ScriptHost}. */
@NullMarked
package dev.lapse.script.lua;

import org.jspecify.annotations.NullMarked;
