package dev.lapse.lua;

import org.jspecify.annotations.Nullable;

/** One step of a function, as {@link Op} describes it. The compiler fills it in, and then it stays as it is. */
public final class Instruction {
    /** With its origins and a number among its constants. */
    public static final int BYTES = 112;

    /** As a number of results. */
    public static final int ALL = -1;

    public int op;
    public int a;
    public int b;
    public int c;
    public boolean hasOpenList;

    /** Its result is read only as an operand or an upvalue, never in a list, and so may be an {@link Accumulator}. */
    public boolean mayAccumulate;

    /** The next instruction, if that is arithmetic and alone reads this one's result, which then need not be stored. */
    public @Nullable Instruction feeds;

    /** Whether the result is that one's left operand. */
    public boolean feedsLeft;

    public int line;

    /** Of each operand that an error could blame, in their order. */
    public @Nullable Origin @Nullable [] origins;

    private @Nullable Object leftConstant;
    private @Nullable Object rightConstant;
    private double leftNumber;
    private double rightNumber;

    Object left(Object[] registers) {
        return leftConstant != null ? leftConstant : Accumulator.boxed(registers[b]);
    }

    Object right(Object[] registers) {
        return rightConstant != null ? rightConstant : Accumulator.boxed(registers[c]);
    }

    /** NaN unless it is a number. */
    double leftNumber(Object[] registers) {
        return leftConstant != null ? leftNumber : Accumulator.numberOf(registers[b]);
    }

    double rightNumber(Object[] registers) {
        return rightConstant != null ? rightNumber : Accumulator.numberOf(registers[c]);
    }

    public void setLeft(Object constant) {
        leftConstant = constant;
        leftNumber = Accumulator.numberOf(constant);
    }

    public void setRight(Object constant) {
        rightConstant = constant;
        rightNumber = Accumulator.numberOf(constant);
    }

    boolean isCall() {
        return op == Op.CALL || op == Op.TAIL_CALL;
    }

    @Nullable
    Origin origin(int operand) {
        return origins == null || operand < 0 || operand >= origins.length ? null : origins[operand];
    }
}
