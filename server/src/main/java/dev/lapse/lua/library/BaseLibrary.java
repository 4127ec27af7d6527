package dev.lapse.lua.library;

import static dev.lapse.lua.Values.NIL;
import static dev.lapse.lua.Values.isNil;
import static dev.lapse.lua.Values.several;

import dev.lapse.lua.Arguments;
import dev.lapse.lua.Builtin;
import dev.lapse.lua.Function;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Machine;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.Operators;
import dev.lapse.lua.Operators.Event;
import dev.lapse.lua.TextBuilder;
import dev.lapse.lua.Values;
import dev.lapse.lua.compiler.Compiler;
import java.util.Arrays;
import java.util.Objects;

/** The functions that are globals. None shows or sets a function's environment. */
final class BaseLibrary {
    private static final LuaString ERR = LuaString.of("err");
    private static final double BYTES_PER_KIB = 1024;
    private static final int MAX_HANDLER_CALLS = 200;

    private BaseLibrary() {}

    static void defineIn(Library globals) {
        Builtin next = new Builtin(globals.heap(), BaseLibrary::next);
        Builtin nextElement = new Builtin(globals.heap(), BaseLibrary::nextElement);
        globals.table().set("_G", globals.table());
        globals.constant("_VERSION", "Lua 5.1");
        globals.table().set("next", next);
        globals.define("pairs", arguments -> several(next, arguments.table(1), NIL));
        globals.define("ipairs", arguments -> several(nextElement, arguments.table(1), 0.0));
        globals.define("select", BaseLibrary::select);
        globals.define("unpack", BaseLibrary::unpack);
        globals.define("type", arguments -> arguments.heap().string(Values.typeName(arguments.any(1))));
        globals.define("tostring", arguments -> toText(arguments.machine(), arguments.any(1)));
        globals.define("tonumber", BaseLibrary::toNumber);
        globals.define("rawequal", BaseLibrary::rawEqual);
        globals.define("rawget", arguments -> arguments.table(1).get(arguments.any(2)));
        globals.define("rawset", arguments -> {
            arguments.table(1).set(arguments.any(2), arguments.any(3));
            return arguments.get(1);
        });
        globals.define("getmetatable", BaseLibrary::getMetatable);
        globals.define("setmetatable", BaseLibrary::setMetatable);
        globals.define("assert", BaseLibrary::check);
        globals.define("error", arguments -> {
            long level = arguments.integer(2, 1);
            throw new LuaError(arguments.get(1), level > 0 ? (int) level : LuaError.NOWHERE);
        });
        globals.define("pcall", BaseLibrary::protectedCall);
        globals.define("xpcall", BaseLibrary::handledCall);
        globals.define("loadstring", arguments -> compile(arguments, arguments.string(1), arguments.string(1)));
        globals.define("load", BaseLibrary::load);
        globals.define("collectgarbage", BaseLibrary::collectGarbage);
        globals.defineNumeric(
                "gcinfo", arguments -> Math.floor((double) arguments.heap().usedBytes() / BYTES_PER_KIB));
    }

    private static Object next(Arguments arguments) {
        LuaTable table = arguments.table(1);
        int place = table.nextPlace(table.placeOf(arguments.get(2)));
        return place < 0 ? NIL : several(table.keyAt(place), table.valueAt(place));
    }

    private static Object nextElement(Arguments arguments) {
        int index = (int) arguments.integer(2) + 1;
        Object element = arguments.table(1).get(index);
        return isNil(element) ? Values.NONE : several((double) index, element);
    }

    private static Object rawEqual(Arguments arguments) {
        if (arguments.any(1) instanceof LuaString text) {
            arguments.heap().scan(text);
        }
        return Values.rawEquals(arguments.get(1), arguments.any(2));
    }

    private static Object select(Arguments arguments) {
        if (arguments.get(1) instanceof LuaString text && text.length() > 0 && text.at(0) == '#') {
            return arguments.count() - 1.0;
        }
        long given = arguments.integer(1);
        long skipped = given < 0 ? arguments.count() + given : Math.min(arguments.count(), given);
        if (skipped < 1) {
            throw arguments.bad(1, "index out of range");
        }
        return arguments.rest((int) skipped + 1);
    }

    private static Object unpack(Arguments arguments) {
        LuaTable table = arguments.table(1);
        int first = (int) arguments.integer(2, 1);
        long count = (arguments.has(3) ? (int) arguments.integer(3) : table.length()) - (long) first + 1;
        if (count + arguments.count() > Arguments.MAX_RESULTS) {
            throw new LuaError("too many results to unpack");
        }
        Object[] values = new Object[(int) Math.max(0, count)];
        Arrays.setAll(values, i -> table.get(first + i));
        return values;
    }

    private static Object toText(Machine machine, Object value) {
        Object handler = machine.operators().handler(value, Event.TOSTRING);
        if (!isNil(handler)) {
            return Values.first(machine.call(handler, value));
        }
        return Values.isText(value)
                ? machine.heap().text(value)
                : machine.heap().string(Values.describe(value));
    }

    private static Object toNumber(Arguments arguments) {
        long base = arguments.integer(2, 10);
        if (base == 10) {
            return Objects.requireNonNullElse(arguments.machine().operators().toNumber(arguments.any(1)), NIL);
        }
        LuaString text = arguments.string(1);
        if (base < Character.MIN_RADIX || base > Character.MAX_RADIX) {
            throw arguments.bad(2, "base out of range");
        }
        arguments.heap().scan(text);
        return Objects.requireNonNullElse(NumberText.parseUnsigned(text.bytes(), (int) base), NIL);
    }

    private static Object getMetatable(Arguments arguments) {
        Operators operators = arguments.machine().operators();
        Object shown = operators.handler(arguments.any(1), Event.METATABLE);
        return isNil(shown) ? Objects.requireNonNullElse(operators.metatableOf(arguments.get(1)), NIL) : shown;
    }

    private static Object setMetatable(Arguments arguments) {
        LuaTable table = arguments.table(1);
        if (arguments.count() < 2 || (arguments.has(2) && !(arguments.get(2) instanceof LuaTable))) {
            throw arguments.bad(2, "nil or table expected");
        }
        if (!isNil(arguments.machine().operators().handler(table, Event.METATABLE))) {
            throw new LuaError("cannot change a protected metatable");
        }
        table.setMetatable(arguments.has(2) ? arguments.table(2) : null);
        return table;
    }

    private static Object check(Arguments arguments) {
        if (!Values.isTrue(arguments.any(1))) {
            throw arguments.has(2) ? new LuaError(arguments.string(2), 1) : new LuaError("assertion failed!");
        }
        return arguments.rest(1);
    }

    /** True and the results, or false and the error. */
    static Object withStatus(Object outcome) {
        return outcome instanceof Machine.Failure failure
                ? several(false, failure.error())
                : Values.join(new Object[] {true}, 0, 1, outcome);
    }

    /** As in Redis, a command's error is given as its text. */
    private static Object protectedCall(Arguments arguments) {
        Object outcome = arguments.machine().tryToCall(arguments.any(1), arguments.rest(2));
        if (outcome instanceof Machine.Failure failure
                && failure.error() instanceof LuaTable error
                && Values.isText(error.get(ERR))) {
            return several(false, error.get(ERR));
        }
        return withStatus(outcome);
    }

    private static Object handledCall(Arguments arguments) {
        Object handler = arguments.any(2);
        Object outcome = arguments.machine().tryToCall(arguments.get(1));
        if (!(outcome instanceof Machine.Failure)) {
            return withStatus(outcome);
        }
        // The handler also gets its own errors.
        for (int calls = 0; calls < MAX_HANDLER_CALLS && outcome instanceof Machine.Failure failure; calls++) {
            outcome = arguments.machine().tryToCall(handler, failure.error());
        }
        return several(
                false,
                outcome instanceof Machine.Failure
                        ? arguments.heap().string("error in error handling")
                        : Values.first(outcome));
    }

    private static Object compile(Arguments arguments, LuaString source, LuaString usualName) {
        LuaString name = arguments.has(2) ? arguments.string(2) : usualName;
        arguments.heap().scan(source);
        try {
            return Compiler.compile(arguments.heap(), source.bytes(), name);
        } catch (LuaError refusal) {
            return several(NIL, arguments.machine().recover(refusal));
        }
    }

    private static Object load(Arguments arguments) {
        Function reader = arguments.function(1);
        try (TextBuilder source = new TextBuilder(arguments.heap())) {
            while (true) {
                Object outcome = arguments.machine().tryToCall(reader);
                if (outcome instanceof Machine.Failure failure) {
                    return several(NIL, failure.error());
                }
                Object piece = Values.first(outcome);
                if (isNil(piece) || (piece instanceof LuaString text && text.length() == 0)) {
                    return compile(arguments, source.build(), LuaString.of("=(load)"));
                }
                if (!Values.isText(piece)) {
                    return several(NIL, arguments.heap().string("reader function must return a string"));
                }
                source.buffer().put(arguments.heap().text(piece).bytes());
            }
        }
    }

    /** The memory limit depends on the collector's pace, so a script may ask for a change but does not get it. */
    private static Object collectGarbage(Arguments arguments) {
        String option = arguments.has(1) ? arguments.string(1).excerpt() : "collect";
        return switch (option) {
            case "count" -> (double) arguments.heap().usedBytes() / BYTES_PER_KIB;
            case "stop", "restart" -> 0.0;
            case "setpause", "setstepmul" -> 200.0;
            case "collect", "step" -> {
                arguments.heap().collect();
                yield option.equals("step") ? (Object) true : (Object) 0.0;
            }
            default -> throw arguments.bad(1, "invalid option '" + option + "'");
        };
    }
}
