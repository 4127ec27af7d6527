package dev.lapse.lua;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One Lua state: its globals, its heap and the calls that are running. It runs one script at a time.
 *
 * <p>An error leaves the calls as they were, so whoever catches it can see where it arose, and then has to
 * {@link #recover}.
 */
public final class Machine {
    private static final int MAX_DEPTH = 20_000;

    /** Of calls from Java into Lua, which unlike those within Lua take the thread's own stack. */
    private static final int MAX_NESTING = 200;

    /** What {@code coroutine.yield} returns, to leave the coroutine's frames as they are. */
    record Yield(Object results) {}

    private final Heap heap;
    private final Operators operators;
    private final Executor executor;
    private final List<Collection<?>> roots = new ArrayList<>();
    private final Arguments host;
    private LuaTable globals;
    private Activation top;
    private @Nullable Coroutine running;
    private int nesting;

    /** The predicate is asked before its memory grows to a size, and is told when that has shrunk. */
    public Machine(long memoryLimitBytes, LongPredicate mayHold) {
        heap = new Heap(memoryLimitBytes, mayHold, this::reachRoots);
        operators = new Operators(this, heap);
        executor = new Executor(this, heap, operators);
        host = new Arguments(this, null, Values.NIL, Values.EMPTY, 0, 0);
        top = host;
        globals = heap.table();
    }

    public Heap heap() {
        return heap;
    }

    public Operators operators() {
        return operators;
    }

    public LuaTable globals() {
        return globals;
    }

    public void useGlobals(LuaTable globals) {
        this.globals = globals;
    }

    /** Counts the memory of whatever is in this collection, now and later. */
    public void keep(Collection<?> values) {
        roots.add(values);
    }

    private long reachRoots(HeapWalk walk) {
        roots.forEach(values -> values.forEach(walk::reach));
        walk.reach(globals);
        walk.reach(running);
        walk.reach(top);
        return top instanceof Arguments call ? Math.max(0, heap.allocatedBytes() - call.allocatedBefore) : 0;
    }

    /**
     * Starts a piece of work, and returns the call that stands for the server in it. The supplier is asked often, and
     * returns the error that halts the work, or null to let it go on.
     */
    public Arguments begin(Supplier<@Nullable String> interruption) {
        heap.watch(interruption);
        return host;
    }

    /** Ends it, however it went. */
    public void end() {
        heap.watch(() -> null);
        host.pin(Values.NIL);
        unwindTo(host, 0);
        heap.settle();
    }

    Activation top() {
        return top;
    }

    /** The source and line of the innermost Lua function. */
    public @Nullable String where() {
        for (Activation call = top; call != null; call = call.caller) {
            if (call instanceof Frame frame) {
                return frame.chunk().name() + ":" + frame.line();
            }
        }
        return null;
    }

    /** Calls any value, and returns its results. */
    public Object call(Object function, Object... arguments) {
        Activation caller = top;
        int outerNesting = nest();
        Object outcome = enter(caller, function, arguments, 0, arguments.length);
        if (outcome instanceof Frame frame) {
            frame.returnsToJava = true;
            outcome = run(frame);
        }
        unwindTo(caller, outerNesting);
        return outcome;
    }

    /** As {@link #call}, but it returns an error's value in a {@link Failure}. */
    public Object tryToCall(Object function, Object... arguments) {
        Activation caller = top;
        int outerNesting = nesting;
        try {
            return call(function, arguments);
        } catch (LuaError error) {
            Failure failure = new Failure(recover(error));
            unwindTo(caller, outerNesting);
            return failure;
        }
    }

    /** What a call ended with in place of results. */
    public record Failure(Object error) {}

    /** The value of an error that has just been caught. A message gets its position. */
    public Object recover(LuaError error) {
        if (error.level == LuaError.NOWHERE || !Values.isText(error.value)) {
            return error.value;
        }
        return heap.concatenate(LuaString.of(top.position(error.level)), heap.text(error.value));
    }

    private int nest() {
        if (nesting == MAX_NESTING) {
            throw LuaError.inPlace("C stack overflow");
        }
        return nesting++;
    }

    private void unwindTo(Activation call, int itsNesting) {
        top = call;
        nesting = itsNesting;
        if (call instanceof Arguments builtin) {
            builtin.dropTemporaries();
        }
    }

    /** Returns the frame of a Lua function, which has yet to run, or the results of any other. */
    Object enter(@Nullable Activation caller, Object function, Object[] values, int from, int count) {
        heap.step();
        if (function instanceof Builtin builtin) {
            Activation outer = top;
            Arguments arguments = new Arguments(this, outer, builtin, values, from, count);
            top = arguments;
            Object results = builtin.body.apply(arguments);
            top = outer;
            return results;
        }
        if (function instanceof Closure closure) {
            if (top.depth >= MAX_DEPTH) {
                throw LuaError.inPlace("stack overflow");
            }
            return new Frame(heap, caller, closure, values, from, count);
        }
        Object[] withItself = new Object[count + 1];
        withItself[0] = function;
        System.arraycopy(values, from, withItself, 1, count);
        return enter(caller, operators.callHandler(function), withItself, 0, count + 1);
    }

    /** Runs a frame, and those that it calls or returns to, until one returns to Java or yields. */
    private Object run(Frame first) {
        Frame frame = first;
        while (true) {
            top = frame;
            Object outcome = executor.execute(frame);
            if (outcome instanceof Frame callee) {
                frame = callee;
            } else if (!(outcome instanceof Yield) && !frame.returnsToJava && frame.caller instanceof Frame caller) {
                caller.receive(caller.running(), outcome);
                frame = caller;
            } else {
                return outcome;
            }
        }
    }

    /** Null in the script itself. */
    public @Nullable Coroutine running() {
        return running;
    }

    /** Runs a suspended coroutine. Returns what it yields or returns, or a {@link Failure}. */
    public Object resume(Coroutine coroutine, Object[] values) {
        Activation caller = top;
        Coroutine resumer = running;
        Activation suspended = coroutine.waiting;
        int outerNesting = nest();
        switchTo(coroutine, Coroutine.Status.NORMAL);
        coroutine.resumer = resumer;
        coroutine.waiting = caller;
        coroutine.nesting = nesting;
        Object outcome = Values.NONE;
        try {
            if (suspended instanceof Frame frame) {
                frame.receive(frame.running(), values);
                outcome = run(frame);
            } else {
                outcome = run(new Frame(heap, null, coroutine.body, values, 0, values.length));
            }
        } catch (LuaError error) {
            outcome = new Failure(recover(error));
        } finally {
            // A library can keep a coroutine, so even a halt must leave it in order.
            coroutine.waiting = outcome instanceof Yield ? top : null;
            coroutine.resumer = null;
            switchTo(resumer, outcome instanceof Yield ? Coroutine.Status.SUSPENDED : Coroutine.Status.DEAD);
        }
        unwindTo(caller, outerNesting);
        return outcome instanceof Yield left ? left.results() : outcome;
    }

    private void switchTo(@Nullable Coroutine next, Coroutine.Status statusOfLast) {
        if (running != null) {
            running.status = statusOfLast;
        }
        running = next;
        if (next != null) {
            next.status = Coroutine.Status.RUNNING;
        }
    }

    /** What a built-in function returns to suspend the running coroutine. No Java code may lie in between. */
    public Object suspend(Object results) {
        if (running == null || running.nesting != nesting) {
            throw LuaError.inPlace("attempt to yield across metamethod/C-call boundary");
        }
        return new Yield(results);
    }
}
