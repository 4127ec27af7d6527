package dev.lapse.script;

import dev.lapse.script.lua.Interpreter;
import dev.lapse.script.lua.ScriptFlag;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A script or a function, ready to run. A script without a shebang has no flags, which is not an empty set of them. */
record Program(
        Interpreter interpreter,
        Interpreter.Target target,
        @Nullable Set<ScriptFlag> flags) {
    boolean declares(ScriptFlag flag) {
        return flags != null && flags.contains(flag);
    }
}
