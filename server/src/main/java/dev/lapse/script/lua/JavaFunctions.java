package dev.lapse.script.lua;

import dev.lapse.resp.ErrorReply;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import party.iroiro.luajava.Lua;

/** Makes Java code callable from Lua. No exception crosses into C, where it would become an object for the script. */
final class JavaFunctions {
    /** What a function returns to raise the value on top of its stack, in place of its number of results. */
    static final int RAISE = -1;

    private final Lua main;
    private final LuaStack mainStack;
    private final Watchdog watchdog;
    private final int headroomProbe;
    private @Nullable Throwable fault;

    JavaFunctions(Lua main, LuaStack mainStack, Watchdog watchdog, int headroomProbe) {
        this.main = main;
        this.mainStack = mainStack;
        this.watchdog = watchdog;
        this.headroomProbe = headroomProbe;
    }

    /** Adds a function to the table on top of a stack. Its body pushes its results and returns how many there are. */
    void define(LuaStack stack, String name, ToIntFunction<Arguments> body) {
        stack.pushFunction(thread -> invoke(thread, name, body));
        stack.setField(name);
    }

    /** Adds a function that returns one number. */
    void defineNumeric(LuaStack stack, String name, ToDoubleFunction<Arguments> body) {
        define(stack, name, arguments -> {
            arguments.stack().push(body.applyAsDouble(arguments));
            return 1;
        });
    }

    /** Throws on what a function threw by mistake, now that Lua has unwound. */
    void rethrowFault() {
        Throwable thrown = fault;
        fault = null;
        if (thrown instanceof Error error) {
            throw error;
        }
        if (thrown instanceof RuntimeException exception) {
            throw exception;
        }
    }

    private int invoke(Lua thread, String name, ToIntFunction<Arguments> body) {
        boolean coroutine = thread.getPointer() != main.getPointer();
        LuaStack stack = coroutine ? mainStack.ofThread(thread.getPointer()) : mainStack;
        try {
            // Any allocation may call the sandbox's finalizer.
            // With no depth left, that would raise an error below Java.
            stack.pushKept(headroomProbe);
            return stack.call(0, 0, 0) ? run(new Arguments(stack, name), body) : RAISE;
        } catch (RuntimeException | Error unexpected) {
            fault = unexpected;
            watchdog.stop("ERR internal error");
            stack.setTop(0);
            stack.pushNil();
            return RAISE;
        } finally {
            if (coroutine) {
                // The binding would otherwise keep every coroutine that ever called Java.
                thread.close();
            }
        }
    }

    private static int run(Arguments arguments, ToIntFunction<Arguments> body) {
        LuaStack stack = arguments.stack();
        try {
            return body.applyAsInt(arguments);
        } catch (LuaError error) {
            stack.setTop(0);
            stack.pushCallerPosition();
            stack.push(error.text());
            stack.join(2);
        } catch (ErrorReply error) {
            stack.setTop(0);
            stack.push(error.text());
            stack.wrapAs("err");
        }
        return RAISE;
    }
}
