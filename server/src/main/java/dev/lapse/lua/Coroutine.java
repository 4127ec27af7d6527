package dev.lapse.lua;

import org.jspecify.annotations.Nullable;

/** A function that can be left and taken up again. It needs no thread, since its frames are objects. */
public final class Coroutine extends Collectable {
    private static final int BYTES = 40;

    /** A normal one has resumed another. */
    public enum Status {
        SUSPENDED,
        RUNNING,
        NORMAL,
        DEAD
    }

    final Closure body;
    Status status = Status.SUSPENDED;

    /** The frame that has yielded, or while it runs the call that has resumed it. */
    @Nullable
    Activation waiting;

    /** While it runs, the coroutine that has resumed it. */
    @Nullable
    Coroutine resumer;

    /** While it runs, how deeply Java and Lua were nested when it was resumed. */
    int nesting;

    public Coroutine(Heap heap, Closure body) {
        heap.allocate(BYTES);
        this.body = body;
    }

    public Status status() {
        return status;
    }

    @Override
    long visit(HeapWalk walk) {
        walk.reach(body);
        walk.reach(waiting);
        walk.reach(resumer);
        return BYTES;
    }

    @Override
    String typeName() {
        return "thread";
    }
}
