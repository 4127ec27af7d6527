package dev.lapse.lua;

import java.util.List;

/** The code of a function. Its first registers hold its parameters. */
public final class Prototype {
    /** What becomes of the arguments that have no parameter. */
    public enum Surplus {
        DROPPED,
        /** They are {@code ...}. */
        KEPT,
        /** They are the table {@code arg}, as in Lua 5.0, in the register after the parameters. */
        IN_TABLE
    }

    /** Where a closure finds a variable when it is made: in a register of the function around it, or in its upvalue. */
    public record Capture(boolean inRegister, int index) {}

    final Chunk chunk;
    final Instruction[] code;
    final Capture[] captures;
    final int parameters;
    final Surplus surplus;
    final int registers;

    public Prototype(
            Chunk chunk,
            List<Instruction> code,
            List<Capture> captures,
            int parameters,
            Surplus surplus,
            int registers) {
        this.chunk = chunk;
        this.code = code.toArray(Instruction[]::new);
        this.captures = captures.toArray(Capture[]::new);
        this.parameters = parameters;
        this.surplus = surplus;
        this.registers = registers;
    }
}
