package dev.lapse.script.lua;

import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import java.util.Locale;

/** The fields that make a table stand for a reply other than an array, in order of precedence. */
enum Marker {
    ERR(LuaString.class),
    OK(LuaString.class),
    DOUBLE(Double.class),
    BIG_NUMBER(LuaString.class),
    VERBATIM_STRING(LuaTable.class),
    MAP(LuaTable.class),
    SET(LuaTable.class);

    static final LuaString VERBATIM_FORMAT = LuaString.of("format");
    static final LuaString VERBATIM_TEXT = LuaString.of("string");

    private final Class<?> type;

    @SuppressWarnings("ImmutableEnumChecker") // It only caches its hash.
    private final LuaString field = LuaString.of(name().toLowerCase(Locale.ROOT));

    Marker(Class<?> type) {
        this.type = type;
    }

    LuaString field() {
        return field;
    }

    boolean isOn(LuaTable table) {
        return type.isInstance(table.get(field));
    }

    LuaTable wrap(Heap heap, Object value) {
        LuaTable table = heap.table(0, 1);
        table.set(field, value);
        return table;
    }
}
