package dev.lapse.lua;

/** A function that is written in Lua, with the variables that it shares with those around it. */
public final class Closure extends Function {
    private static final int OVERHEAD_BYTES = 40;

    final Prototype prototype;
    final Upvalue[] upvalues;

    public Closure(Heap heap, Prototype prototype) {
        this.prototype = prototype;
        upvalues = new Upvalue[prototype.captures.length];
        heap.allocate(OVERHEAD_BYTES + (long) Upvalue.BYTES * upvalues.length);
    }

    @Override
    long visit(HeapWalk walk) {
        walk.reach(prototype.chunk);
        walk.reachAll(upvalues);
        return OVERHEAD_BYTES;
    }
}
