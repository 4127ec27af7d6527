package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.Function;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Values;
import dev.lapse.resp.ErrorReply;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code redis.register_function}, and what the library that is loading has registered with it. */
final class Registrations {
    private final Interpreter interpreter;
    private @Nullable Map<String, LuaFunction> registered;
    private String spelling = "";

    Registrations(Interpreter interpreter) {
        this.interpreter = interpreter;
    }

    void open() {
        registered = new LinkedHashMap<>();
    }

    /** Closes the registration and hands over its functions. */
    List<LuaFunction> take() {
        List<LuaFunction> taken = registered == null ? List.of() : List.copyOf(registered.values());
        registered = null;
        return taken;
    }

    /** Errors name the function by the table, {@code redis} or {@code server}, that the library found it in. */
    Object register(Arguments arguments, String api) {
        spelling = api + ".register_function";
        if (registered == null) {
            throw refusal(spelling + " can only be called on FUNCTION LOAD command");
        }

        Request request = switch (arguments.count()) {
            case 1 -> named(arguments);
            case 2 -> positional(arguments);
            default -> throw refusal("wrong number of arguments to " + spelling);
        };
        if (!LuaFunction.isName(request.name())) {
            throw new ErrorReply(LuaFunction.BAD_NAME);
        }
        String key = request.name().toLowerCase(Locale.ROOT);
        if (registered.containsKey(key)) {
            throw refusal("Function already exists in the library");
        }
        registered.put(
                key,
                new LuaFunction(
                        request.name(), request.description(), request.flags(), keep(arguments.heap(), request)));
        return Values.NONE;
    }

    private record Request(String name, @Nullable Bytes description, Set<ScriptFlag> flags, Function callback) {}

    /** With stand-ins for its texts, which the server keeps as long. */
    private Interpreter.Handle keep(Heap heap, Request request) {
        LuaTable holder = heap.table();
        holder.set(1, request.callback());
        holder.set(2, heap.string(request.name()));
        holder.set(3, heap.string(request.description() == null ? Bytes.EMPTY : request.description()));
        return interpreter.keep(request.callback(), holder);
    }

    private Request positional(Arguments arguments) {
        if (!Values.isText(arguments.get(1))) {
            throw refusal("first argument to " + spelling + " must be a string");
        }
        if (!(arguments.get(2) instanceof Function callback)) {
            throw refusal("second argument to " + spelling + " must be a function");
        }
        return new Request(text(arguments.heap(), arguments.get(1), "first").toString(), null, Set.of(), callback);
    }

    private Request named(Arguments arguments) {
        if (!(arguments.get(1) instanceof LuaTable table)) {
            throw refusal("calling " + spelling + " with a single argument is only applicable to Lua table"
                    + " (representing named arguments).");
        }
        Heap heap = arguments.heap();
        String name = null;
        Bytes description = null;
        Set<ScriptFlag> flags = Set.of();
        Function callback = null;
        for (int place = table.nextPlace(-1); place >= 0; place = table.nextPlace(place)) {
            if (!Values.isText(table.keyAt(place))) {
                throw refusal("named argument key given to " + spelling + " is not a string");
            }
            Object value = table.valueAt(place);
            switch (heap.text(table.keyAt(place)).excerpt().toLowerCase(Locale.ROOT)) {
                case "function_name" ->
                    name = text(heap, value, "function_name").toString();
                case "description" -> description = text(heap, value, "description");
                case "flags" -> flags = flags(value);
                case "callback" -> callback = callback(value);
                default -> throw refusal("unknown argument given to " + spelling);
            }
        }
        if (name == null) {
            throw refusal(spelling + " must get a function name argument");
        }
        if (callback == null) {
            throw refusal(spelling + " must get a callback argument");
        }
        return new Request(name, description, flags, callback);
    }

    private Bytes text(Heap heap, Object value, String argument) {
        if (!Values.isText(value)) {
            throw refusal(argument + " argument given to " + spelling + " must be a string");
        }
        Bytes text = heap.text(value).bytes();
        heap.reserveCopies(text.length());
        return text;
    }

    private Function callback(Object value) {
        if (value instanceof Function callback) {
            return callback;
        }
        throw refusal("callback argument given to " + spelling + " must be a function");
    }

    private Set<ScriptFlag> flags(Object value) {
        if (!(value instanceof LuaTable labels)) {
            throw refusal("flags argument to " + spelling + " must be a table representing function flags");
        }
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (int position = 1; !Values.isNil(labels.get(position)); position++) {
            String label = labels.get(position) instanceof LuaString text ? text.excerpt() : "";
            flags.add(ScriptFlag.labelled(label.toLowerCase(Locale.ROOT))
                    .orElseThrow(() -> refusal("unknown flag given")));
        }
        return flags;
    }

    private static ErrorReply refusal(String text) {
        return new ErrorReply("ERR " + text);
    }
}
