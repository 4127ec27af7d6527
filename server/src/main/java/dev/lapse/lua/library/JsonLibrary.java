package dev.lapse.lua.library;

import dev.lapse.lua.Arguments;
import dev.lapse.lua.Values;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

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

    void defineIn(Library library) {
        library.define("encode", arguments -> JsonEncoder.encode(alone(arguments), this));
        library.define("decode", arguments -> new JsonDecoder(alone(arguments), this).decode());
        library.define("new", arguments -> {
            Library fresh = new Library(arguments.heap());
            new JsonLibrary().defineIn(fresh);
            return fresh.table();
        });
        defineSettings(library);
        library.table().set("null", Values.JSON_NULL);
        library.constant("_NAME", "cjson");
        library.constant("_VERSION", "2.1.0");
    }

    private static Arguments alone(Arguments arguments) {
        if (arguments.count() != 1) {
            throw arguments.bad(1, "expected 1 argument");
        }
        return arguments;
    }

    private void defineSettings(Library library) {
        int most = Integer.MAX_VALUE;
        Option.Group group = new Option.Group(library);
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

    /** Changes a setting if its argument is there, and returns its value. */
    private interface Option {
        Object apply(Arguments arguments, int position);

        record Group(Library library) {
            void define(String name, Option... options) {
                library.define(name, arguments -> {
                    if (arguments.count() > options.length) {
                        throw arguments.bad(options.length + 1, "found too many arguments");
                    }
                    Object[] values = new Object[options.length];
                    Arrays.setAll(values, i -> options[i].apply(arguments, i + 1));
                    return values;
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
            return (double) value;
        };
    }

    private Option choice(Setting setting, List<String> names) {
        return (arguments, position) -> {
            if (arguments.get(position) instanceof Boolean on) {
                changed.put(setting, on ? 1 : 0);
            } else if (arguments.has(position)) {
                String name = arguments.string(position).excerpt();
                if (!names.contains(name)) {
                    throw arguments.bad(position, "invalid option '" + name + "'");
                }
                changed.put(setting, names.indexOf(name));
            }
            return get(setting) == AS_NULL ? arguments.heap().string("null") : get(setting) == 1;
        };
    }
}
