package dev.lapse.script.lua;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** {@code cjson} and its settings, which last until the script ends. */
final class JsonLibrary {
    /** No setting raises it: the codec recurses on the thread's own stack. */
    static final int MAX_DEPTH = 1000;

    enum Setting {
        CONVERT_SPARSE(0),
        SPARSE_RATIO(2),
        SPARSE_SAFE(10),
        ENCODE_DEPTH(MAX_DEPTH),
        DECODE_DEPTH(MAX_DEPTH),
        PRECISION(14),
        KEEP_BUFFER(1),
        ENCODE_INVALID_NUMBERS(0),
        DECODE_INVALID_NUMBERS(1);

        private final int initial;

        Setting(int initial) {
            this.initial = initial;
        }
    }

    /** The third value of {@link Setting#ENCODE_INVALID_NUMBERS}, after off and on. */
    static final int AS_NULL = 2;

    private static final List<String> SWITCH = List.of("off", "on");
    private static final List<String> SWITCH_OR_NULL = List.of("off", "on", "null");

    private final Map<Setting, Integer> changed = new EnumMap<>(Setting.class);

    void reset() {
        changed.clear();
    }

    int get(Setting setting) {
        return changed.getOrDefault(setting, setting.initial);
    }

    void defineIn(LuaStack stack, JavaFunctions functions) {
        functions.define(stack, "encode", only(arguments -> new JsonEncoder(arguments.stack(), this).encode()));
        functions.define(stack, "decode", only(arguments -> new JsonDecoder(arguments, this).decode()));
        functions.define(stack, "new", arguments -> {
            arguments.stack().pushTable(0, 0);
            new JsonLibrary().defineIn(arguments.stack(), functions);
            return 1;
        });
        defineSettings(stack, functions);
        stack.pushJsonNull();
        stack.setField("null");
        stack.push("cjson");
        stack.setField("_NAME");
        stack.push("2.1.0");
        stack.setField("_VERSION");
    }

    private static ToIntFunction<Arguments> only(ToIntFunction<Arguments> body) {
        return arguments -> {
            if (arguments.count() != 1) {
                throw arguments.bad(1, "expected 1 argument");
            }
            return body.applyAsInt(arguments);
        };
    }

    private void defineSettings(LuaStack stack, JavaFunctions functions) {
        int most = Integer.MAX_VALUE;
        Option.Group group = new Option.Group(stack, functions);
        group.define(
                "encode_sparse_array",
                choice(Setting.CONVERT_SPARSE, SWITCH),
                range(Setting.SPARSE_RATIO, 0, most),
                range(Setting.SPARSE_SAFE, 0, most));
        group.define("encode_max_depth", range(Setting.ENCODE_DEPTH, 1, most));
        group.define("decode_max_depth", range(Setting.DECODE_DEPTH, 1, most));
        group.define("encode_number_precision", range(Setting.PRECISION, 1, 14));
        group.define("encode_keep_buffer", choice(Setting.KEEP_BUFFER, SWITCH));
        group.define("encode_invalid_numbers", choice(Setting.ENCODE_INVALID_NUMBERS, SWITCH_OR_NULL));
        group.define("decode_invalid_numbers", choice(Setting.DECODE_INVALID_NUMBERS, SWITCH));
    }

    /** Changes a setting if its argument is there, and pushes its value. */
    private interface Option {
        void apply(Arguments arguments, int position);

        record Group(LuaStack stack, JavaFunctions functions) {
            void define(String name, Option... options) {
                functions.define(stack, name, arguments -> {
                    if (arguments.count() > options.length) {
                        throw arguments.bad(options.length + 1, "found too many arguments");
                    }
                    arguments.stack().setTop(options.length);
                    for (int i = 0; i < options.length; i++) {
                        options[i].apply(arguments, i + 1);
                    }
                    return options.length;
                });
            }
        }
    }

    private Option range(Setting setting, int least, int most) {
        return (arguments, position) -> {
            long value = arguments.integer(position, get(setting));
            if (value < least || value > most) {
                throw arguments.bad(1, "expected integer between " + least + " and " + most);
            }
            changed.put(setting, (int) value);
            arguments.stack().push((double) value);
        };
    }

    private Option choice(Setting setting, List<String> names) {
        return (arguments, position) -> {
            LuaStack stack = arguments.stack();
            if (stack.type(position) == LuaType.BOOLEAN) {
                changed.put(setting, stack.bool(position) ? 1 : 0);
            } else if (arguments.has(position)) {
                String name = arguments.bytes(position).toString();
                if (!names.contains(name)) {
                    throw arguments.bad(position, "invalid option '" + name + "'");
                }
                changed.put(setting, names.indexOf(name));
            }
            if (get(setting) == AS_NULL) {
                stack.push("null");
            } else {
                stack.push(get(setting) == 1);
            }
        };
    }
}
