package dev.lapse.lua;

import org.jspecify.annotations.Nullable;

/**
 * A number that one register has to itself, so that arithmetic can change it in place. A new {@code Double} for each
 * result would cost more than the rest of the instruction. It never leaves its register: all else gets a {@link #boxed} copy.
 */
final class Accumulator {
    /** The counter of a {@code for} also has the loop's limit and step. */
    double limit;

    double step;

    private double number;
    private @Nullable Double box;

    /** The number in a register or a constant, and NaN for any other value. */
    static double numberOf(Object value) {
        return value instanceof Accumulator own ? own.number : value instanceof Double number ? number : Double.NaN;
    }

    /** The accumulator in a register, which takes the place of any other value. */
    static Accumulator in(Object[] registers, int index) {
        if (!(registers[index] instanceof Accumulator)) {
            registers[index] = new Accumulator();
        }
        return (Accumulator) registers[index];
    }

    /** Takes a step as a counter, and returns whether that is within the limit. */
    boolean countInto(Accumulator variable) {
        double counted = number + step;
        number = counted;
        variable.set(counted);
        return step > 0 ? counted <= limit : counted >= limit;
    }

    void set(double changed) {
        number = changed;
    }

    /** What a register holds, as a value that may be kept. */
    static Object boxed(Object value) {
        if (!(value instanceof Accumulator own)) {
            return value;
        }
        // A loop often reads its variable several times in a round.
        if (own.box == null || Double.compare(own.box, own.number) != 0) {
            own.box = own.number;
        }
        return own.box;
    }
}
