package dev.lapse.script.lua;

/** The types of Lua's C API, in the order of their codes. */
enum LuaType {
    NONE("no value"),
    NIL("nil"),
    BOOLEAN("boolean"),
    LIGHT_USERDATA("userdata"),
    NUMBER("number"),
    STRING("string"),
    TABLE("table"),
    FUNCTION("function"),
    USERDATA("userdata"),
    THREAD("thread");

    private static final LuaType[] BY_CODE = values();

    final String label;

    LuaType(String label) {
        this.label = label;
    }

    static LuaType of(int code) {
        return BY_CODE[code + 1];
    }

    boolean isAbsent() {
        return this == NONE || this == NIL;
    }

    /** Whether Lua accepts it where a string is expected. */
    boolean isText() {
        return this == STRING || this == NUMBER;
    }
}
