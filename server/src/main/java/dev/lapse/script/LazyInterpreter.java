package dev.lapse.script;

import dev.lapse.resp.ErrorReply;
import dev.lapse.script.lua.Interpreter;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** An interpreter that exists only while it is needed, so a server without scripts never loads Lua. */
final class LazyInterpreter {
    private static final long MEMORY_LIMIT_BYTES = 256L << 20;

    private final RandomGenerator random;
    private @Nullable Interpreter interpreter;

    LazyInterpreter(RandomGenerator random) {
        this.random = random;
    }

    Interpreter get() {
        if (interpreter == null) {
            try {
                interpreter = new Interpreter(MEMORY_LIMIT_BYTES, random);
            } catch (LinkageError e) {
                throw new ErrorReply("ERR Lua's native library could not be loaded: " + e);
            }
        }
        return interpreter;
    }

    long usedBytes() {
        return interpreter == null ? 0 : interpreter.usedBytes();
    }

    /** Frees the interpreter and everything in it. The next {@link #get} makes a new one. */
    void discard() {
        if (interpreter != null) {
            interpreter.close();
            interpreter = null;
        }
    }
}
