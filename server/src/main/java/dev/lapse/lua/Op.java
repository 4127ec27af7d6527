package dev.lapse.lua;

/**
 * What an {@link Instruction} does. They are numbers because a switch on an enum costs two more loads.
 *
 * <p>A, B and C are its three numbers, and R[n] is a register. <em>Left</em> and <em>right</em> are its constants or,
 * where it has none, R[B] and R[C]. A <em>list</em> is B registers; if it is open, the results of the call before follow.
 */
public final class Op {
    /** R[A] = left. */
    public static final int MOVE = 0;

    /** R[A] = upvalue B. */
    public static final int GET_UPVALUE = 1;

    /** Upvalue A = left. */
    public static final int SET_UPVALUE = 2;

    /** R[A] = the global that left names. */
    public static final int GET_GLOBAL = 3;

    /** The global that left names = right. */
    public static final int SET_GLOBAL = 4;

    /** R[A] = left[right]. */
    public static final int GET_FIELD = 5;

    /** R[A][left] = right. */
    public static final int SET_FIELD = 6;

    /** R[A] = left[right], and R[A + 1] = left. */
    public static final int GET_METHOD = 7;

    /** R[A] = a table with room for B elements and C fields. */
    public static final int NEW_TABLE = 8;

    /** The list after R[A] becomes its elements after the first C. */
    public static final int SET_ELEMENTS = 9;

    /** R[A] = left + right, and likewise the next eleven. */
    public static final int ADD = 10;

    public static final int SUBTRACT = 11;
    public static final int MULTIPLY = 12;
    public static final int DIVIDE = 13;
    public static final int MODULO = 14;
    public static final int POWER = 15;
    public static final int EQUAL = 16;
    public static final int UNEQUAL = 17;
    public static final int LESS = 18;
    public static final int AT_MOST = 19;
    public static final int GREATER = 20;
    public static final int AT_LEAST = 21;

    /** R[A] = -left, and likewise the next two. */
    public static final int NEGATE = 22;

    public static final int NOT = 23;
    public static final int LENGTH = 24;

    /** R[A] = the C registers from R[B] on, joined. */
    public static final int CONCATENATE = 25;

    /** Goes on at instruction C. */
    public static final int JUMP = 26;

    /** The same, if left is true, or unless it is. */
    public static final int JUMP_IF = 27;

    public static final int JUMP_UNLESS = 28;

    /** Makes R[A] a counter with the start, limit and step from R[A] on, and jumps to the loop's {@link #COUNT}. */
    public static final int START_COUNTING = 29;

    /** Adds the step. Unless that passes the limit, it sets R[A + 3] and jumps. */
    public static final int COUNT = 30;

    /** Unless an iterator's first result in R[A + 3] is nil, it copies that to R[A + 2] and jumps. */
    public static final int ITERATE = 31;

    /** Calls R[A] with the list after it. C results go to R[A] and on, or {@link Instruction#ALL} to an open list. */
    public static final int CALL = 32;

    /** The same, but a Lua function takes the running one's place. */
    public static final int TAIL_CALL = 33;

    /** Gives {@code ...} as a call gives its results. */
    public static final int VARARGS = 34;

    /** Returns the list from R[A] on. */
    public static final int RETURN = 35;

    /** R[A] = a closure of the prototype that is its left constant. */
    public static final int CLOSURE = 36;

    /** Moves the upvalues from R[A] on out of their registers. */
    public static final int CLOSE = 37;

    private Op() {}
}
