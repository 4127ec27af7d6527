package dev.lapse.lua.library;

import static dev.lapse.lua.Values.NIL;
import static dev.lapse.lua.Values.NONE;

import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.Function;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.TextBuilder;
import dev.lapse.lua.Values;

/** {@code table}, with the functions that 5.1 keeps from 5.0. */
final class TableLibrary {
    private TableLibrary() {}

    static void defineIn(Library library) {
        library.define("insert", TableLibrary::insert);
        library.define("remove", TableLibrary::remove);
        library.define("concat", TableLibrary::concat);
        library.define("sort", Sorter::sort);
        library.defineNumeric("maxn", arguments -> highestNumber(arguments.table(1)));
        library.defineNumeric("getn", arguments -> arguments.table(1).length());
        library.define("setn", arguments -> {
            throw new LuaError("'setn' is obsolete");
        });
        library.define("foreach", TableLibrary::forEachField);
        library.define("foreachi", TableLibrary::forEachElement);
    }

    private static Object insert(Arguments arguments) {
        LuaTable table = arguments.table(1);
        if (arguments.count() != 2 && arguments.count() != 3) {
            throw new LuaError("wrong number of arguments to 'insert'");
        }
        int end = table.length() + 1;
        int index = arguments.count() == 2 ? end : (int) arguments.integer(2);
        for (int i = end; i > index; i--) {
            arguments.heap().step();
            table.setAgain(i, table.get(i - 1));
        }
        table.set(index, arguments.get(arguments.count()));
        return NONE;
    }

    private static Object remove(Arguments arguments) {
        LuaTable table = arguments.table(1);
        int last = table.length();
        int index = (int) arguments.integer(2, last);
        if (index < 1 || index > last) {
            return NONE;
        }
        Object removed = table.get(index);
        for (int i = index; i < last; i++) {
            arguments.heap().step();
            table.setAgain(i, table.get(i + 1));
        }
        table.set(last, NIL);
        return removed;
    }

    private static Object concat(Arguments arguments) {
        Bytes separator = arguments.has(2) ? arguments.string(2).bytes() : Bytes.EMPTY;
        LuaTable table = arguments.table(1);
        int first = (int) arguments.integer(3, 1);
        int last = arguments.has(4) ? (int) arguments.integer(4) : table.length();
        try (TextBuilder text = new TextBuilder(arguments.heap())) {
            for (long i = first; i <= last; i++) {
                arguments.heap().step();
                Object piece = table.get((int) i);
                if (!Values.isText(piece)) {
                    throw new LuaError(
                            "invalid value (" + Values.typeName(piece) + ") at index " + i + " in table for 'concat'");
                }
                text.buffer().put(i > first ? separator : Bytes.EMPTY);
                text.add(piece);
            }
            return text.build();
        }
    }

    private static double highestNumber(LuaTable table) {
        double highest = 0;
        for (int place = table.nextPlace(-1); place >= 0; place = table.nextPlace(place)) {
            highest = table.keyAt(place) instanceof Double key ? Math.max(highest, key) : highest;
        }
        return highest;
    }

    private static Object forEachField(Arguments arguments) {
        LuaTable table = arguments.table(1);
        Function visitor = arguments.function(2);
        for (int place = table.nextPlace(-1); place >= 0; place = table.nextPlace(place)) {
            Object result = Values.first(arguments.machine().call(visitor, table.keyAt(place), table.valueAt(place)));
            if (!Values.isNil(result)) {
                return result;
            }
        }
        return NONE;
    }

    private static Object forEachElement(Arguments arguments) {
        LuaTable table = arguments.table(1);
        Function visitor = arguments.function(2);
        for (int i = 1, last = table.length(); i <= last; i++) {
            Object result = Values.first(arguments.machine().call(visitor, (double) i, table.get(i)));
            if (!Values.isNil(result)) {
                return result;
            }
        }
        return NONE;
    }
}
