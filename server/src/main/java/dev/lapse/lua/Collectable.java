package dev.lapse.lua;

/** Something that takes room in the {@link Heap} for as long as a script can reach it. */
public abstract class Collectable {
    /** The last {@link HeapWalk} that came by. */
    int walk;

    Collectable() {}

    /** Shows the walk all that it refers to, and returns its own size. */
    abstract long visit(HeapWalk walk);

    String typeName() {
        throw new IllegalStateException(getClass().getSimpleName() + " is no value");
    }
}
