package dev.lapse.lua;

/**
 * A shortcut through instructions that only change {@link Accumulator}s. It calls nothing and allocates nothing, so the
 * JIT keeps all of it in the processor's registers, which it cannot do for the {@link Executor}.
 */
final class Arithmetic {
    /** A loop leaves after so many, since a script can be stopped only between runs. */
    private static final int MAX_INSTRUCTIONS = 1024;

    private Arithmetic() {}

    /** Goes on from an instruction as far as it can, and returns the first one that it has not carried out. */
    static int run(Instruction[] code, int from, Object[] r) {
        int next = from;
        int done = 0;
        while (true) {
            Instruction i = code[next];
            if (i.op == Op.COUNT) {
                done += next + 1 - i.c;
                if (done > MAX_INSTRUCTIONS || !(r[i.a + 3] instanceof Accumulator variable)) {
                    return next;
                }
                next = ((Accumulator) r[i.a]).countInto(variable) ? i.c : next + 1;
                continue;
            }
            if (!i.mayAccumulate) {
                return next;
            }
            int last = next;
            double result = calculate(i.op, i.leftNumber(r), i.rightNumber(r));
            while (i.feeds != null) {
                boolean isLeft = i.feedsLeft;
                i = i.feeds;
                last++;
                result = isLeft ? calculate(i.op, result, i.rightNumber(r)) : calculate(i.op, i.leftNumber(r), result);
            }
            if (Double.isNaN(result) || !i.mayAccumulate || !(r[i.a] instanceof Accumulator target)) {
                return next;
            }
            target.set(result);
            next = last + 1;
        }
    }

    /** NaN if an operand is. */
    static double calculate(int op, double a, double b) {
        if (op == Op.ADD) {
            return a + b;
        }
        return op == Op.SUBTRACT
                ? a - b
                : op == Op.MULTIPLY ? a * b : op == Op.DIVIDE ? a / b : a - Math.floor(a / b) * b;
    }
}
