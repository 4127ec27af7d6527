package dev.lapse.lua;

import org.jspecify.annotations.Nullable;

/** A local variable that closures share. It stays in its register until its block ends, and then moves here. */
final class Upvalue extends Collectable {
    static final int BYTES = 64;

    Object[] cells;
    int index;

    /** The next of the frame's upvalues that are still in registers. */
    @Nullable
    Upvalue next;

    Upvalue(Object[] registers, int index, @Nullable Upvalue next) {
        this.cells = registers;
        this.index = index;
        this.next = next;
    }

    void close() {
        cells = new Object[] {Accumulator.boxed(cells[index])};
        index = 0;
        next = null;
    }

    @Override
    long visit(HeapWalk walk) {
        walk.reachAll(cells);
        walk.reach(next);
        return BYTES;
    }
}
