package dev.lapse.lua;

import static dev.lapse.lua.Values.NIL;
import static dev.lapse.lua.Values.isNil;
import static dev.lapse.lua.Values.isText;
import static dev.lapse.lua.Values.isTrue;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Lua's operators, with their conversions, metamethods and errors. Each has its usual case first, and kept short. */
public final class Operators {
    private static final int MAX_CHAIN = 100;
    private static final int UNNAMED = -1;

    /** The fields of a metatable. */
    public enum Event {
        INDEX,
        NEWINDEX,
        CALL,
        ADD,
        SUB,
        MUL,
        DIV,
        MOD,
        POW,
        UNM,
        CONCAT,
        EQ,
        LT,
        LE,
        TOSTRING,
        METATABLE;

        @SuppressWarnings("ImmutableEnumChecker") // It only caches its hash.
        private final LuaString field = LuaString.of("__" + name().toLowerCase(Locale.ROOT));
    }

    private final Machine machine;
    private final Heap heap;
    private @Nullable LuaTable stringMetatable;

    Operators(Machine machine, Heap heap) {
        this.machine = machine;
        this.heap = heap;
    }

    public void useForStrings(LuaTable metatable) {
        stringMetatable = metatable;
    }

    public @Nullable LuaTable metatableOf(Object value) {
        return value instanceof LuaTable table
                ? table.metatable()
                : value instanceof LuaString ? stringMetatable : null;
    }

    /** Nil if there is none. */
    public Object handler(Object value, Event event) {
        LuaTable metatable = metatableOf(value);
        return metatable == null ? NIL : metatable.get(event.field);
    }

    public @Nullable Double toNumber(Object value) {
        countReading(value);
        return Values.toNumber(value);
    }

    private void countReading(Object value) {
        if (value instanceof LuaString text) {
            heap.scan(text);
        }
    }

    public Object index(Object container, Object key) {
        if (container instanceof LuaTable table) {
            Object value = table.get(key);
            if (!isNil(value) || table.metatable() == null) {
                return value;
            }
        }
        return indexByHandler(container, key);
    }

    private Object indexByHandler(Object first, Object key) {
        Object container = first;
        for (int link = 0; link < MAX_CHAIN; link++) {
            Object handler = handler(container, Event.INDEX);
            if (isNil(handler) && !(container instanceof LuaTable)) {
                throw cannot("index", container, link == 0 ? 0 : UNNAMED);
            }
            if (isNil(handler) || handler instanceof Function) {
                return isNil(handler) ? NIL : Values.first(machine.call(handler, container, key));
            }
            if (handler instanceof LuaTable table && !isNil(table.get(key))) {
                return table.get(key);
            }
            container = handler;
        }
        throw LuaError.inPlace("loop in gettable");
    }

    void assign(Object container, Object key, Object value) {
        if (container instanceof LuaTable table && table.metatable() == null) {
            table.set(key, value);
        } else {
            assignByHandler(container, key, value);
        }
    }

    private void assignByHandler(Object first, Object key, Object value) {
        Object container = first;
        for (int link = 0; link < MAX_CHAIN; link++) {
            Object handler = handler(container, Event.NEWINDEX);
            if (container instanceof LuaTable table) {
                table.requireWritable();
                if (isNil(handler) || !isNil(table.get(key))) {
                    table.set(key, value);
                    return;
                }
            } else if (isNil(handler)) {
                throw cannot("index", container, link == 0 ? 0 : UNNAMED);
            }
            if (handler instanceof Function) {
                machine.call(handler, container, key, value);
                return;
            }
            container = handler;
        }
        throw LuaError.inPlace("loop in settable");
    }

    /** The function that is called in place of a value that is none. */
    Function callHandler(Object value) {
        if (handler(value, Event.CALL) instanceof Function function) {
            return function;
        }
        throw cannot(
                "call",
                value,
                machine.top() instanceof Frame frame && frame.running().isCall() ? 0 : UNNAMED);
    }

    private static double calculate(int op, double a, double b) {
        return switch (op) {
            case Op.POWER -> power(a, b);
            case Op.NEGATE -> -a;
            default -> Arithmetic.calculate(op, a, b);
        };
    }

    /** As in C, which has an answer for 1 and -1 where Java has NaN, and in which {@code 10^-5} is just {@code 1e-5}. */
    public static double power(double base, double exponent) {
        if (base == 10 && exponent < 0 && exponent == (int) exponent) {
            return Double.parseDouble("1e" + (int) exponent);
        }
        return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
    }

    Object calculate(int op, Object left, Object right) {
        Double a = toNumber(left);
        Double b = toNumber(right);
        if (a != null && b != null) {
            return calculate(op, (double) a, (double) b);
        }
        Object handler = eitherHandler(
                left,
                right,
                switch (op) {
                    case Op.ADD -> Event.ADD;
                    case Op.SUBTRACT -> Event.SUB;
                    case Op.MULTIPLY -> Event.MUL;
                    case Op.DIVIDE -> Event.DIV;
                    case Op.MODULO -> Event.MOD;
                    case Op.POWER -> Event.POW;
                    default -> Event.UNM;
                });
        if (isNil(handler)) {
            throw cannot("perform arithmetic on", a == null ? left : right, a == null ? 0 : 1);
        }
        return Values.first(machine.call(handler, left, right));
    }

    private Object eitherHandler(Object left, Object right, Event event) {
        Object handler = handler(left, event);
        return isNil(handler) ? handler(right, event) : handler;
    }

    /** The handler of a comparison, which both sides must have. */
    private Object sharedHandler(Object left, Object right, Event event) {
        Object handler = handler(left, event);
        return Values.rawEquals(handler, handler(right, event)) ? handler : NIL;
    }

    boolean equal(Object left, Object right) {
        countReading(left);
        if (Values.rawEquals(left, right)) {
            return true;
        }
        Object handler = left instanceof LuaTable ? sharedHandler(left, right, Event.EQ) : NIL;
        return !isNil(handler) && isTrue(Values.first(machine.call(handler, left, right)));
    }

    public boolean less(Object left, Object right) {
        return (left instanceof Double a && right instanceof Double b) ? a < b : compareOthers(left, right, false);
    }

    boolean atMost(Object left, Object right) {
        return (left instanceof Double a && right instanceof Double b) ? a <= b : compareOthers(left, right, true);
    }

    private boolean compareOthers(Object left, Object right, boolean orEqual) {
        if (left instanceof LuaString a && right instanceof LuaString b) {
            heap.scan(a);
            return Arrays.compareUnsigned(a.array, b.array) < (orEqual ? 1 : 0);
        }
        Object handler = sharedHandler(left, right, orEqual ? Event.LE : Event.LT);
        if (!isNil(handler)) {
            return isTrue(Values.first(machine.call(handler, left, right)));
        }
        Object converse = orEqual ? sharedHandler(left, right, Event.LT) : NIL;
        if (!isNil(converse)) {
            return !isTrue(Values.first(machine.call(converse, right, left)));
        }
        String type = Values.typeName(left);
        String other = Values.typeName(right);
        throw LuaError.inPlace(
                "attempt to compare " + (type.equals(other) ? "two " + type + " values" : type + " with " + other));
    }

    double length(Object value) {
        if (value instanceof LuaTable table) {
            return table.length();
        }
        if (value instanceof LuaString text) {
            return text.length();
        }
        throw cannot("get length of", value, 0);
    }

    /** Joins registers from the right, each run of strings and numbers at once, and empties them. */
    Object concatenate(Object[] registers, int from, int count) {
        for (int last = from + count - 1; last > from; ) {
            int first = last - 1;
            if (isText(registers[first]) && isText(registers[last])) {
                while (first > from && isText(registers[first - 1])) {
                    first--;
                }
                LuaString[] pieces = new LuaString[last - first + 1];
                for (int i = 0; i < pieces.length; i++) {
                    pieces[i] = heap.text(registers[first + i]);
                }
                registers[first] = heap.concatenate(pieces);
            } else {
                Object handler = eitherHandler(registers[first], registers[last], Event.CONCAT);
                if (isNil(handler)) {
                    int blamed = isText(registers[first]) ? last : first;
                    throw cannot("concatenate", registers[blamed], blamed - from);
                }
                registers[first] = Values.first(machine.call(handler, registers[first], registers[last]));
            }
            Arrays.fill(registers, first + 1, last + 1, NIL);
            last = first;
        }
        return registers[from];
    }

    private LuaError cannot(String action, Object value, int operand) {
        Origin origin = machine.top() instanceof Frame frame ? frame.running().origin(operand) : null;
        String described = "a " + Values.typeName(value) + " value";
        return LuaError.inPlace("attempt to " + action + " "
                + (origin == null
                        ? described
                        : origin.kind() + " '" + origin.name().excerpt() + "' (" + described + ")"));
    }
}
