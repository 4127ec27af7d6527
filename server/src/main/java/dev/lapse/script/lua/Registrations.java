package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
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
    private @Nullable Map<String, LuaFunction> registered;
    private String spelling = "";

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
    int register(Arguments arguments, String api) {
        spelling = api + ".register_function";
        if (registered == null) {
            throw refusal(spelling + " can only be called on FUNCTION LOAD command");
        }
        LuaStack stack = arguments.stack();
        Request request = switch (arguments.count()) {
            case 1 -> named(stack);
            case 2 -> positional(stack);
            default -> throw refusal("wrong number of arguments to " + spelling);
        };
        if (!LuaFunction.isName(request.name())) {
            throw new ErrorReply(LuaFunction.BAD_NAME);
        }
        String key = request.name().toLowerCase(Locale.ROOT);
        if (registered.containsKey(key)) {
            throw refusal("Function already exists in the library");
        }
        registered.put(key, new LuaFunction(request.name(), request.description(), request.flags(), stack.keep()));
        return 0;
    }

    /** Whoever makes one leaves the callback on top of the stack. */
    private record Request(String name, @Nullable Bytes description, Set<ScriptFlag> flags) {}

    private Request positional(LuaStack stack) {
        if (!stack.type(1).isText()) {
            throw refusal("first argument to " + spelling + " must be a string");
        }
        if (stack.type(2) != LuaType.FUNCTION) {
            throw refusal("second argument to " + spelling + " must be a function");
        }
        return new Request(stack.bytes(1).toString(), null, Set.of());
    }

    private Request named(LuaStack stack) {
        if (stack.type(1) != LuaType.TABLE) {
            throw refusal("calling " + spelling + " with a single argument is only applicable to Lua table"
                    + " (representing named arguments).");
        }
        String name = null;
        Bytes description = null;
        Set<ScriptFlag> flags = Set.of();
        int callbackSlot = 2;
        stack.pushNil();
        for (stack.pushNil(); stack.next(1); stack.pop(1)) {
            if (!stack.type(-2).isText()) {
                throw refusal("named argument key given to " + spelling + " is not a string");
            }
            switch (stack.bytes(-2).toString().toLowerCase(Locale.ROOT)) {
                case "function_name" -> name = text(stack, "function_name").toString();
                case "description" -> description = text(stack, "description");
                case "flags" -> flags = flags(stack);
                case "callback" -> moveCallback(stack, callbackSlot);
                default -> throw refusal("unknown argument given to " + spelling);
            }
        }
        if (name == null) {
            throw refusal(spelling + " must get a function name argument");
        }
        if (stack.type(callbackSlot) == LuaType.NIL) {
            throw refusal(spelling + " must get a callback argument");
        }
        return new Request(name, description, flags);
    }

    private Bytes text(LuaStack stack, String argument) {
        if (!stack.type(-1).isText()) {
            throw refusal(argument + " argument given to " + spelling + " must be a string");
        }
        return stack.bytes(-1);
    }

    private void moveCallback(LuaStack stack, int slot) {
        if (stack.type(-1) != LuaType.FUNCTION) {
            throw refusal("callback argument given to " + spelling + " must be a function");
        }
        stack.pushCopy(-1);
        stack.replace(slot);
    }

    private Set<ScriptFlag> flags(LuaStack stack) {
        if (stack.type(-1) != LuaType.TABLE) {
            throw refusal("flags argument to " + spelling + " must be a table representing function flags");
        }
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (int position = 1; stack.pushElement(-1, position) != LuaType.NIL; position++) {
            String label = stack.type(-1) == LuaType.STRING ? stack.bytes(-1).toString() : "";
            flags.add(ScriptFlag.labelled(label.toLowerCase(Locale.ROOT))
                    .orElseThrow(() -> refusal("unknown flag given")));
            stack.pop(1);
        }
        stack.pop(1);
        return flags;
    }

    private static ErrorReply refusal(String text) {
        return new ErrorReply("ERR " + text);
    }
}
