package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A function that a library registered.  */
public record LuaFunction(String name, @Nullable Bytes description, Set<ScriptFlag> flags, Interpreter.Handle handle) {
    public static final String BAD_NAME =
            "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long";

    /** Whether this may name a function or a library. */
    public static boolean isName(String name) {
        return name.matches("\\w+");
    }
}
