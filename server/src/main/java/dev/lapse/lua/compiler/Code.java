package dev.lapse.lua.compiler;

import dev.lapse.lua.Instruction;
import dev.lapse.lua.Op;
import dev.lapse.lua.Origin;
import dev.lapse.lua.Values;
import dev.lapse.lua.compiler.Operand.Captured;
import dev.lapse.lua.compiler.Operand.Constant;
import dev.lapse.lua.compiler.Operand.Field;
import dev.lapse.lua.compiler.Operand.Global;
import dev.lapse.lua.compiler.Operand.Local;
import dev.lapse.lua.compiler.Operand.Ready;
import dev.lapse.lua.compiler.Operand.Register;
import dev.lapse.lua.compiler.Operand.Result;
import dev.lapse.lua.compiler.Operand.Several;
import dev.lapse.lua.compiler.Operand.Variable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instructions of the function that is being compiled. Its registers are a stack: locals, then temporaries. */
final class Code {
    private static final int MAX_REGISTERS = 250;

    private final Lexer lexer;
    private final List<Instruction> instructions = new ArrayList<>();
    private int firstFree;
    private int registers;

    Code(Lexer lexer) {
        this.lexer = lexer;
    }

    List<Instruction> instructions() {
        return instructions;
    }

    /** The most that were ever in use. */
    int registers() {
        return registers;
    }

    int firstFree() {
        return firstFree;
    }

    /** Takes registers, and returns the first. */
    int reserve(int count) {
        if (firstFree + count >= MAX_REGISTERS) {
            throw lexer.unexpected("function or expression too complex");
        }
        firstFree += count;
        registers = Math.max(registers, firstFree);
        return firstFree - count;
    }

    void freeFrom(int register) {
        firstFree = register;
    }

    private void release(Ready used) {
        if (used instanceof Register register && register.temporary()) {
            firstFree--;
        }
    }

    Instruction emit(int op, int a, int b, int c) {
        lexer.chunk.grow(lexer.heap, Instruction.BYTES);
        Instruction instruction = new Instruction();
        instruction.op = op;
        instruction.a = a;
        instruction.b = b;
        instruction.c = c;
        instruction.line = lexer.lastLine();
        instructions.add(instruction);
        return instruction;
    }

    /** An instruction that reads one operand, whose register it frees. */
    Instruction emit(int op, Ready left) {
        Instruction instruction = emit(op, 0, left instanceof Register register ? register.index() : 0, 0);
        if (left instanceof Constant constant) {
            instruction.setLeft(constant.value());
        }
        release(left);
        return instruction;
    }

    /** The same, for two. */
    Instruction emit(int op, Ready left, Ready right) {
        Instruction instruction = emit(op, left);
        instruction.c = right instanceof Register register ? register.index() : 0;
        if (right instanceof Constant constant) {
            instruction.setRight(constant.value());
        }
        release(right);
        return instruction;
    }

    /** The same, for an operator. If it takes the result of the instruction before, the two may run as one. */
    Instruction emitOperation(int op, Ready left, Ready right) {
        Instruction before = instructions.isEmpty() ? null : instructions.get(here() - 1);
        Instruction operation = emit(op, left, right);
        if (before != null && before.mayAccumulate && isArithmetic(op)) {
            before.feedsLeft = isResultOf(before, left);
            before.feeds = before.feedsLeft || isResultOf(before, right) ? operation : null;
        }
        return operation;
    }

    private static boolean isResultOf(Instruction instruction, Ready operand) {
        return operand instanceof Register register && register.temporary() && register.index() == instruction.a;
    }

    private static boolean isArithmetic(int op) {
        return op >= Op.ADD && op <= Op.MODULO;
    }

    /** Notes where the operands that an error could blame came from. */
    static Instruction blaming(Instruction instruction, Operand... operands) {
        @Nullable Origin[] origins = new Origin[operands.length];
        for (int i = 0; i < origins.length; i++) {
            origins[i] = operands[i].origin();
        }
        instruction.origins = origins;
        return instruction;
    }

    /** The number of the next instruction. */
    int here() {
        return instructions.size();
    }

    Instruction jump() {
        return emit(Op.JUMP, 0, 0, 0);
    }

    /** Makes a jump go to the next instruction. */
    void land(Instruction jump) {
        jump.c = here();
    }

    Ready ready(Operand operand) {
        return operand instanceof Constant constant ? constant : inRegister(operand);
    }

    Register inRegister(Operand operand) {
        if (operand instanceof Local local) {
            return new Register(local.register(), false, local.origin());
        }
        return operand instanceof Register register ? register : push(operand);
    }

    /** Puts one value into the next free register, unless it is in the last one already. */
    Register push(Operand operand) {
        if (operand instanceof Register register && register.temporary()) {
            return register;
        }
        if (operand instanceof Several several) {
            several.instruction().c = 1;
            return new Register(several.instruction().a, true, null);
        }
        Instruction load = load(operand);
        load.a = reserve(1);
        return new Register(load.a, true, operand.origin());
    }

    /** The instruction that gives the value, still without a register for it. */
    private Instruction load(Operand operand) {
        if (operand instanceof Result result) {
            return result.instruction();
        }
        if (operand instanceof Captured captured) {
            return emit(Op.GET_UPVALUE, 0, captured.upvalue(), 0);
        }
        if (operand instanceof Global global) {
            return emit(Op.GET_GLOBAL, new Constant(global.name()));
        }
        if (operand instanceof Field field) {
            return blaming(emit(Op.GET_FIELD, field.table(), field.key()), field.table());
        }
        return emit(Op.MOVE, ready(operand));
    }

    void load(Operand operand, int register) {
        load(operand).a = register;
    }

    /** Ends a list with its last expression. Returns whether the list is open, since that has any number of values. */
    boolean pushAll(Operand last) {
        if (last instanceof Several several) {
            several.instruction().c = Instruction.ALL;
            firstFree--;
            return true;
        }
        push(last);
        return false;
    }

    /** Ends a list that starts at a register so that it has this many values. */
    void pushExactly(int base, int count, @Nullable Operand last) {
        if (last instanceof Several several) {
            firstFree--;
            several.instruction().c = Math.max(0, base + count - firstFree);
            reserve(several.instruction().c);
        } else if (last != null) {
            push(last);
        }
        while (firstFree < base + count) {
            push(new Constant(Values.NIL));
        }
        freeFrom(base + count);
    }

    /** The registers of a field's table and key stay taken. */
    void store(Variable target, Operand value) {
        if (target instanceof Local local) {
            load(accumulating(value), local.register());
        } else if (target instanceof Captured captured) {
            emit(Op.SET_UPVALUE, ready(value)).a = captured.upvalue();
        } else if (target instanceof Global global) {
            emit(Op.SET_GLOBAL, new Constant(global.name()), ready(value));
        } else if (target instanceof Field field) {
            blaming(emit(Op.SET_FIELD, kept(field.key()), ready(value)), field.table()).a =
                    field.table().index();
        }
    }

    /** For a value that goes to a local variable or an operator. */
    static Operand accumulating(Operand value) {
        if (value instanceof Result result && isArithmetic(result.instruction().op)) {
            result.instruction().mayAccumulate = true;
        }
        return value;
    }

    /** The same value, whose register stays taken when it is used. */
    static Ready kept(Ready value) {
        return value instanceof Register register ? new Register(register.index(), false, register.origin()) : value;
    }
}
