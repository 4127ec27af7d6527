package dev.lapse.lua;

import static dev.lapse.lua.Values.NIL;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A call of a Lua function. Frames are objects and not on Java's stack, so a coroutine can leave one and come back. */
final class Frame extends Activation {
    private static final int OVERHEAD_BYTES = 80;

    final Closure closure;
    final Object[] registers;
    Object[] varargs = Values.EMPTY;

    /** The instruction after the one that is running. */
    int next;

    /** The results that end an open list. */
    Object pending = Values.NONE;

    /** Whether Java code called it, such as {@code pcall} or an operator with a metamethod. */
    boolean returnsToJava;

    /** How many frames tail calls have dropped between this one and its caller. */
    long replacedFrames;

    private @Nullable Upvalue openUpvalues;

    Frame(Heap heap, @Nullable Activation caller, Closure closure, Object[] values, int from, int count) {
        super(caller);
        this.closure = closure;
        Prototype prototype = closure.prototype;
        heap.allocate(OVERHEAD_BYTES + (long) Heap.REFERENCE_BYTES * (prototype.registers + count));
        registers = new Object[prototype.registers];
        for (int i = 0; i < prototype.parameters; i++) {
            registers[i] = i < count ? values[from + i] : NIL;
        }
        if (prototype.surplus != Prototype.Surplus.DROPPED) {
            varargs = Arrays.copyOfRange(values, from + Math.min(count, prototype.parameters), from + count);
            registers[prototype.parameters] =
                    prototype.surplus == Prototype.Surplus.IN_TABLE ? varargsAsTable(heap) : NIL;
        }
    }

    private LuaTable varargsAsTable(Heap heap) {
        LuaTable table = heap.table(varargs.length, 1);
        for (int i = 0; i < varargs.length; i++) {
            table.set(i + 1, varargs[i]);
        }
        table.set("n", (double) varargs.length);
        return table;
    }

    Instruction running() {
        return closure.prototype.code[Math.max(0, next - 1)];
    }

    Chunk chunk() {
        return closure.prototype.chunk;
    }

    int line() {
        return running().line;
    }

    /** Puts results where an instruction wants them. */
    void receive(Instruction instruction, Object results) {
        if (instruction.c == 1) {
            registers[instruction.a] = Values.first(results);
        } else if (instruction.c == Instruction.ALL) {
            pending = results;
        } else if (instruction.c > 0) {
            Object[] all = Values.all(results);
            for (int i = 0; i < instruction.c; i++) {
                registers[instruction.a + i] = i < all.length ? all[i] : NIL;
            }
        }
    }

    /** The values of an instruction's open list, which starts at a register. */
    Object[] takeOpenList(Instruction instruction, int from) {
        Object[] list = Values.join(registers, from, instruction.b, pending);
        pending = Values.NONE;
        return list;
    }

    Closure instantiate(Heap heap, Prototype prototype) {
        Closure inner = new Closure(heap, prototype);
        for (int i = 0; i < inner.upvalues.length; i++) {
            Prototype.Capture capture = prototype.captures[i];
            inner.upvalues[i] = capture.inRegister() ? upvalueOf(capture.index()) : closure.upvalues[capture.index()];
        }
        return inner;
    }

    private Upvalue upvalueOf(int register) {
        for (Upvalue open = openUpvalues; open != null; open = open.next) {
            if (open.index == register) {
                return open;
            }
        }
        openUpvalues = new Upvalue(registers, register, openUpvalues);
        return openUpvalues;
    }

    void closeUpvalues(int fromRegister) {
        Upvalue rest = openUpvalues;
        openUpvalues = null;
        while (rest != null) {
            Upvalue upvalue = rest;
            rest = upvalue.next;
            if (upvalue.index >= fromRegister) {
                upvalue.close();
            } else {
                upvalue.next = openUpvalues;
                openUpvalues = upvalue;
            }
        }
    }

    @Override
    long visit(HeapWalk walk) {
        Instruction running = running();
        if (next > 0 && running.isCall()) {
            // What earlier expressions left above the call's arguments is garbage.
            Arrays.fill(registers, running.a + 1 + running.b, registers.length, NIL);
        }
        walk.reach(caller);
        walk.reach(closure);
        walk.reach(openUpvalues);
        walk.reachAll(registers);
        walk.reachAll(varargs);
        walk.reachAll(Values.all(pending));
        return OVERHEAD_BYTES;
    }
}
