package dev.lapse.lua.compiler;

import dev.lapse.lua.Instruction;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.Op;
import dev.lapse.lua.Origin;
import dev.lapse.lua.Prototype;
import dev.lapse.lua.Prototype.Capture;
import dev.lapse.lua.Prototype.Surplus;
import dev.lapse.lua.compiler.Operand.Captured;
import dev.lapse.lua.compiler.Operand.Global;
import dev.lapse.lua.compiler.Operand.Local;
import dev.lapse.lua.compiler.Operand.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The variables of the function that is being compiled. A local's place in the list is its register. */
final class Scope {
    private static final int MAX_LOCALS = 200;
    private static final int MAX_UPVALUES = 60;
    private static final LuaString ARG = LuaString.of("arg");

    final Lexer lexer;
    final Code code;
    private final @Nullable Scope outer;
    private final int line;
    private final List<Origin> locals = new ArrayList<>();
    private final BitSet captured = new BitSet();
    private final List<Capture> captures = new ArrayList<>();
    private int parameters;
    private Surplus surplus = Surplus.DROPPED;

    /** A whole chunk has no outer function, and takes any arguments. */
    Scope(Lexer lexer, @Nullable Scope outer, int line) {
        this.lexer = lexer;
        this.outer = outer;
        this.line = line;
        code = new Code(lexer);
        if (outer == null) {
            surplus = Surplus.KEPT;
            code.freeFrom(code.reserve(1));
        }
    }

    int locals() {
        return locals.size();
    }

    /** Makes a name stand for the first register after the locals. */
    void declare(LuaString name) {
        requireRoomFor(1);
        locals.add(new Origin("local", name));
    }

    void requireRoomFor(int moreLocals) {
        requireRoom(locals.size() + moreLocals - 1, MAX_LOCALS, "local variables");
    }

    void declareParameter(LuaString name) {
        code.reserve(1);
        declare(name);
        parameters++;
    }

    /** Until it uses {@code ...}, the function has its further arguments in the table {@code arg}. */
    void declareVarargs() {
        code.reserve(1);
        declare(ARG);
        surplus = Surplus.IN_TABLE;
    }

    /** Returns false if the function has no {@code ...}. */
    boolean useVarargs() {
        surplus = surplus == Surplus.DROPPED ? surplus : Surplus.KEPT;
        return surplus == Surplus.KEPT;
    }

    /** Has closures keep the present values of the locals from this one on, if any has captured one. */
    void closeFrom(int local) {
        if (captured.nextSetBit(local) >= 0) {
            code.emit(Op.CLOSE, local, 0, 0);
        }
    }

    /** Ends a block, whose first local this is. */
    void endFrom(int local) {
        closeFrom(local);
        forgetFrom(local);
    }

    void forgetFrom(int local) {
        captured.clear(local, MAX_LOCALS);
        locals.subList(local, locals.size()).clear();
        code.freeFrom(local);
    }

    Variable resolve(LuaString name) {
        for (int register = locals.size() - 1; register >= 0; register--) {
            if (locals.get(register).name().equals(name)) {
                return new Local(register, locals.get(register));
            }
        }
        Variable outside = outer == null ? null : outer.resolve(name);
        if (outer != null && outside instanceof Local local) {
            outer.captured.set(local.register());
            return capture(new Capture(true, local.register()), name);
        }
        return outside instanceof Captured upvalue
                ? capture(new Capture(false, upvalue.upvalue()), name)
                : new Global(name);
    }

    private Captured capture(Capture capture, LuaString name) {
        if (!captures.contains(capture)) {
            requireRoom(captures.size(), MAX_UPVALUES, "upvalues");
            captures.add(capture);
        }
        return new Captured(captures.indexOf(capture), new Origin("upvalue", name));
    }

    private void requireRoom(int count, int most, String what) {
        if (count >= most) {
            throw lexer.error((outer == null ? "main function" : "function at line " + line) + " has more than " + most
                    + " " + what);
        }
    }

    Prototype finish() {
        code.emit(Op.RETURN, 0, 0, 0);
        lexer.chunk.grow(lexer.heap, (long) Instruction.BYTES * (1 + captures.size()));
        return new Prototype(lexer.chunk, code.instructions(), captures, parameters, surplus, code.registers());
    }
}
