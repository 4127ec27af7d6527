package dev.lapse.script;

import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.loop.Host;
import dev.lapse.resp.ErrorReply;
import dev.lapse.script.lua.Interpreter;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** An interpreter that exists only while it is needed, so a server without scripts never loads Lua. */
final class LazyInterpreter {
    private static final long MEMORY_LIMIT_BYTES = 256L << 20;

    private final RandomGenerator random;
    private final MemoryBudget.Account account;

    private @Nullable Interpreter interpreter;

    LazyInterpreter(Host host, MemoryBudget budget) {
        this.random = host.random();
        this.account = budget.openAccount();
    }

    Interpreter get() {
        if (interpreter == null) {
            try {
                interpreter = new Interpreter(MEMORY_LIMIT_BYTES, account::tryToHold, random);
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
            account.tryToHold(0);
            interpreter = null;
        }
    }
}
