package dev.lapse.lua;

import org.jspecify.annotations.Nullable;

/** One step of a function, as {@link Op} describes it. The compiler fills it in, and then it stays as it is. */
public final class Instruction {
    /** With its origins and a number among its constants. */
    public static final int BYTES = 96;

    /** As a number of results. */
    public static final int ALL = -1;

    public int op;
    public int a;
    public int b;
    public int c;
    public boolean hasOpenList;
    public @Nullable Object leftConstant;
    public @Nullable Object rightConstant;
    public int line;

    /** Of each operand that an error could blame, in their order. */
    public @Nullable Origin @Nullable [] origins;

    Object left(Object[] registers) {
        return leftConstant != null ? leftConstant : registers[b];
    }

    Object right(Object[] registers) {
        return rightConstant != null ? rightConstant : registers[c];
    }

    boolean isCall() {
        return op == Op.CALL || op == Op.TAIL_CALL;
    }

    @Nullable
    Origin origin(int operand) {
        return origins == null || operand < 0 || operand >= origins.length ? null : origins[operand];
    }
}
