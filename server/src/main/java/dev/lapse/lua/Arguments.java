package dev.lapse.lua;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A call of a {@link Builtin}. Its arguments count from 1, and are checked with the errors of Lua's own libraries. */
public final class Arguments extends Activation {
    /** A built-in function gives no more results than C's would. */
    public static final int MAX_RESULTS = 8000;

    private static final int BYTES = 48;

    private final Machine machine;
    private final Object function;
    private final Object[] values;
    private final int from;
    private final int count;
    private Object pinned = Values.NIL;

    /** What the function allocates after this mark is in use, though no walk can find it yet. */
    long allocatedBefore;

    Arguments(Machine machine, @Nullable Activation caller, Object function, Object[] values, int from, int count) {
        super(caller);
        this.machine = machine;
        this.function = function;
        this.values = values;
        this.from = from;
        this.count = count;
        allocatedBefore = machine.heap().allocatedBytes();
    }

    public Machine machine() {
        return machine;
    }

    public Heap heap() {
        return machine.heap();
    }

    /** Has one more value counted, which the function holds while it calls back into Lua. */
    public void pin(Object value) {
        pinned = value;
    }

    /** Says that whatever the function has allocated so far is garbage, unless a walk can find it. */
    public void dropTemporaries() {
        allocatedBefore = machine.heap().allocatedBytes();
    }

    public int count() {
        return count;
    }

    /** Nil if there are fewer. */
    public Object get(int position) {
        return position <= count ? values[from + position - 1] : Values.NIL;
    }

    /** Those from a position on. */
    public Object[] rest(int position) {
        return Arrays.copyOfRange(values, from + Math.min(count, position - 1), from + count);
    }

    public boolean has(int position) {
        return !Values.isNil(get(position));
    }

    /** One that may be nil, but must be given. */
    public Object any(int position) {
        if (position > count) {
            throw bad(position, "value expected");
        }
        return get(position);
    }

    public double number(int position) {
        if (get(position) instanceof Double number) {
            return number;
        }
        Double spelled = machine.operators().toNumber(get(position));
        if (spelled == null) {
            throw expected(position, "number");
        }
        return spelled;
    }

    public long integer(int position) {
        return (long) number(position);
    }

    public long integer(int position, long otherwise) {
        return has(position) ? integer(position) : otherwise;
    }

    public LuaString string(int position) {
        if (!Values.isText(get(position))) {
            throw expected(position, "string");
        }
        return heap().text(get(position));
    }

    public LuaTable table(int position) {
        if (get(position) instanceof LuaTable table) {
            return table;
        }
        throw expected(position, "table");
    }

    public Function function(int position) {
        if (get(position) instanceof Function given) {
            return given;
        }
        throw expected(position, "function");
    }

    private LuaError expected(int position, String type) {
        return bad(
                position, type + " expected, got " + (position > count ? "no value" : Values.typeName(get(position))));
    }

    /** The function goes by the name that it was called by. */
    public LuaError bad(int position, String problem) {
        Origin origin = caller instanceof Frame frame && frame.running().isCall()
                ? frame.running().origin(0)
                : null;
        String name = origin == null ? "?" : origin.name().excerpt();
        boolean method = origin != null && origin.kind().equals(Origin.METHOD);
        if (method && position == 1) {
            return new LuaError("calling '" + name + "' on bad self (" + problem + ")");
        }
        return new LuaError(
                "bad argument #" + (method ? position - 1 : position) + " to '" + name + "' (" + problem + ")");
    }

    @Override
    long visit(HeapWalk walk) {
        walk.reach(caller);
        walk.reach(function);
        walk.reach(pinned);
        for (int position = 1; position <= count; position++) {
            walk.reach(get(position));
        }
        return BYTES;
    }
}
