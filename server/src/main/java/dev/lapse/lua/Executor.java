package dev.lapse.lua;

import static dev.lapse.lua.Values.isTrue;

import org.jspecify.annotations.Nullable;

/** Carries out the instructions of a frame. */
record Executor(Machine machine, Heap heap, Operators operators) {
    /** Goes on until it has the frame of a Lua function to call, a {@link Machine.Yield}, or the frame's results. */
    Object execute(Frame frame) {
        Instruction[] code = frame.closure.prototype.code;
        Object[] r = frame.registers;
        int next = frame.next;
        while (true) {
            Instruction i = code[next++];
            frame.next = next;
            switch (i.op) {
                case Op.MOVE -> r[i.a] = i.left(r);
                case Op.GET_UPVALUE -> {
                    Upvalue upvalue = frame.closure.upvalues[i.b];
                    r[i.a] = Accumulator.boxed(upvalue.cells[upvalue.index]);
                }
                case Op.SET_UPVALUE -> {
                    Upvalue upvalue = frame.closure.upvalues[i.a];
                    upvalue.cells[upvalue.index] = i.left(r);
                }
                case Op.GET_GLOBAL -> r[i.a] = operators.index(machine.globals(), i.left(r));
                case Op.SET_GLOBAL -> operators.assign(machine.globals(), i.left(r), i.right(r));
                case Op.GET_FIELD -> r[i.a] = operators.index(i.left(r), i.right(r));
                case Op.SET_FIELD -> operators.assign(Accumulator.boxed(r[i.a]), i.left(r), i.right(r));
                case Op.GET_METHOD -> {
                    r[i.a + 1] = i.left(r);
                    r[i.a] = operators.index(r[i.a + 1], i.right(r));
                }
                case Op.NEW_TABLE -> r[i.a] = heap.table(i.b, i.c);
                case Op.SET_ELEMENTS -> setElements(frame, i);
                case Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.MODULO -> next = calculate(frame, code, next - 1);
                case Op.POWER -> r[i.a] = operators.calculate(i.op, i.left(r), i.right(r));
                case Op.EQUAL -> r[i.a] = operators.equal(i.left(r), i.right(r));
                case Op.UNEQUAL -> r[i.a] = !operators.equal(i.left(r), i.right(r));
                case Op.LESS -> r[i.a] = operators.less(i.left(r), i.right(r));
                case Op.AT_MOST -> r[i.a] = operators.atMost(i.left(r), i.right(r));
                case Op.GREATER -> r[i.a] = operators.less(i.right(r), i.left(r));
                case Op.AT_LEAST -> r[i.a] = operators.atMost(i.right(r), i.left(r));
                case Op.NEGATE -> r[i.a] = operators.calculate(i.op, i.left(r), i.left(r));
                case Op.NOT -> r[i.a] = !isTrue(i.left(r));
                case Op.LENGTH -> r[i.a] = operators.length(i.left(r));
                case Op.CONCATENATE -> r[i.a] = operators.concatenate(r, i.b, i.c);
                case Op.JUMP -> next = jump(i);
                case Op.JUMP_IF -> next = isTrue(i.left(r)) ? i.c : next;
                case Op.JUMP_UNLESS -> next = isTrue(i.left(r)) ? next : jump(i);
                case Op.START_COUNTING -> next = startCounting(r, i);
                case Op.COUNT -> next = count(r, i.a) ? jump(i) : next;
                case Op.ITERATE -> {
                    r[i.a + 2] = r[i.a + 3];
                    next = Values.isNil(r[i.a + 2]) ? next : jump(i);
                }
                case Op.CALL, Op.TAIL_CALL -> {
                    Object interruption = call(frame, i);
                    if (interruption != null) {
                        return interruption;
                    }
                }
                case Op.VARARGS -> frame.receive(i, frame.varargs);
                case Op.RETURN -> {
                    return results(frame, i);
                }
                case Op.CLOSURE -> r[i.a] = frame.instantiate(heap, (Prototype) i.left(r));
                case Op.CLOSE -> frame.closeUpvalues(i.a);
                default -> throw new IllegalStateException("no operation " + i.op);
            }
        }
    }

    /** Carries out an instruction of arithmetic and at least those that it feeds. Returns the one to go on from. */
    private int calculate(Frame frame, Instruction[] code, int first) {
        heap.step();
        int next = Arithmetic.run(code, first, frame.registers);
        if (next == first) {
            for (Instruction link = code[first]; link != null; link = link.feeds) {
                frame.next = ++next;
                calculateOne(frame.registers, link);
            }
        }
        return next;
    }

    /** NaN may stand for an operand that is no number, and then the operator's other rules apply. */
    private void calculateOne(Object[] r, Instruction i) {
        double result = Arithmetic.calculate(i.op, i.leftNumber(r), i.rightNumber(r));
        if (Double.isNaN(result)) {
            r[i.a] = operators.calculate(i.op, i.left(r), i.right(r));
        } else if (i.mayAccumulate) {
            Accumulator.in(r, i.a).set(result);
        } else {
            r[i.a] = result;
        }
    }

    /** Every loop jumps back, so this is where a script is asked to stop. */
    private int jump(Instruction instruction) {
        heap.step();
        return instruction.c;
    }

    private int startCounting(Object[] registers, Instruction instruction) {
        double start = bound(registers[instruction.a], "initial value");
        Accumulator counter = Accumulator.in(registers, instruction.a);
        counter.limit = bound(registers[instruction.a + 1], "limit");
        counter.step = bound(registers[instruction.a + 2], "step");
        counter.set(start - counter.step);
        return instruction.c;
    }

    private double bound(Object value, String name) {
        Double number = operators.toNumber(value);
        if (number == null) {
            throw LuaError.inPlace("'for' " + name + " must be a number");
        }
        return number;
    }

    private static boolean count(Object[] registers, int base) {
        return ((Accumulator) registers[base]).countInto(Accumulator.in(registers, base + 3));
    }

    private static void setElements(Frame frame, Instruction instruction) {
        LuaTable table = (LuaTable) frame.registers[instruction.a];
        Object[] values =
                instruction.hasOpenList ? frame.takeOpenList(instruction, instruction.a + 1) : frame.registers;
        int from = instruction.hasOpenList ? 0 : instruction.a + 1;
        int count = instruction.hasOpenList ? values.length : instruction.b;
        table.extendTo(instruction.c + count);
        for (int i = 0; i < count; i++) {
            table.set(instruction.c + 1 + i, values[from + i]);
        }
    }

    /** Returns null if the call is over and the frame can go on. */
    private @Nullable Object call(Frame frame, Instruction instruction) {
        boolean inTail = instruction.op == Op.TAIL_CALL;
        Object[] values =
                instruction.hasOpenList ? frame.takeOpenList(instruction, instruction.a + 1) : frame.registers;
        Object outcome = machine.enter(
                inTail ? frame.caller : frame,
                frame.registers[instruction.a],
                values,
                instruction.hasOpenList ? 0 : instruction.a + 1,
                instruction.hasOpenList ? values.length : instruction.b);
        if (outcome instanceof Frame callee) {
            if (inTail) {
                frame.closeUpvalues(0);
                callee.returnsToJava = frame.returnsToJava;
                callee.replacedFrames = frame.replacedFrames + 1;
            }
            return callee;
        }
        if (outcome instanceof Machine.Yield) {
            return outcome;
        }
        frame.receive(instruction, outcome);
        return null;
    }

    private Object results(Frame frame, Instruction instruction) {
        frame.closeUpvalues(0);
        if (!instruction.hasOpenList) {
            return instruction.b == 1
                    ? frame.registers[instruction.a]
                    : Values.join(frame.registers, instruction.a, instruction.b, Values.NONE);
        }
        if (instruction.b == 0) {
            return frame.pending;
        }
        Object[] results = frame.takeOpenList(instruction, instruction.a);
        heap.allocate((long) Heap.REFERENCE_BYTES * results.length);
        return results;
    }
}
