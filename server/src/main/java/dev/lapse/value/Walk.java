package dev.lapse.value;

import dev.lapse.bytes.Bytes;

/**
 * Goes through all that a collection stores, and can rest after any element. The collection must not change meanwhile,
 * so a long walk takes a {@linkplain Chunks#freeze frozen} copy, which it uses up.
 */
public interface Walk {
    /** The number of an element that has none, and of a hash field without a deadline. */
    long NO_NUMBER = Deadlines.NEVER;

    interface Visitor {
        /** The number is a field's deadline or the bits of a member's score. Only a field has a value. */
        void visit(Bytes element, long number, Bytes value);
    }

    /** Visits the next element, or all of a packed collection, and returns whether there may be more. */
    boolean step(Visitor visitor);

    default void finish(Visitor visitor) {
        for (boolean more = true; more; ) {
            more = step(visitor);
        }
    }
}
