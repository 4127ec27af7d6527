package dev.lapse.lua;

/** A function that is written in Java. */
public final class Builtin extends Function {
    /** With its body and whatever small state that has. */
    private static final int BYTES = 128;

    /** Returns a value, or {@link Values#several} or {@link Values#NONE}. A number must be a {@code double}. */
    public interface Body {
        Object apply(Arguments arguments);
    }

    final Body body;
    private final Object[] captured;

    /** The values that the body keeps must be named, for their memory to count. */
    public Builtin(Heap heap, Body body, Object... captured) {
        heap.allocate(BYTES);
        this.body = body;
        this.captured = captured;
    }

    @Override
    long visit(HeapWalk walk) {
        walk.reachAll(captured);
        return BYTES;
    }
}
