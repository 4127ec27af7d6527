package dev.lapse.script;

import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.host.Clock;
import dev.lapse.loop.Host;
import dev.lapse.lua.Halt;
import dev.lapse.resp.ErrorReply;
import dev.lapse.script.lua.Interpreter;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** An interpreter that exists only while it is needed, so a server without scripts never loads Lua. */
final class LazyInterpreter {
    private static final long MEMORY_LIMIT_BYTES = 256L << 20;

    private final RandomGenerator random;
    private final Clock clock;
    private final long startNanos;
    private final MemoryBudget.Account account;

    private @Nullable Interpreter interpreter;

    LazyInterpreter(Host host, MemoryBudget budget) {
        this.random = host.random();
        this.clock = host.clock();
        this.startNanos = clock.nanos();
        this.account = budget.openAccount();
    }

    Interpreter get() {
        if (interpreter == null) {
            try {
                interpreter = new Interpreter(MEMORY_LIMIT_BYTES, account::tryToHold, random, this::seconds);
            } catch (Halt halt) {
                throw new ErrorReply(halt.error());
            }
        }
        return interpreter;
    }

    private double seconds() {
        return (double) (clock.nanos() - startNanos) / 1e9;
    }

    long usedBytes() {
        return interpreter == null ? 0 : interpreter.usedBytes();
    }

    void trim() {
        if (interpreter != null) {
            interpreter.trim();
        }
    }

    /** Frees the interpreter and everything in it. The next {@link #get} makes a new one. */
    void discard() {
        if (interpreter != null) {

            account.tryToHold(0);
            interpreter = null;
        }
    }
}
