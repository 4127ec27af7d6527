package dev.lapse.lua;

/** An error that a script can catch. Whoever does gets its value from {@link Machine#recover}. */
public final class LuaError extends RuntimeException {
    /** The level of an error that starts with no position. */
    public static final int NOWHERE = -1;

    private static final long serialVersionUID = 1;

    final transient Object value;

    /** How many calls above the running one the function is whose position a message starts with. */
    final int level;

    /** From a built-in function, which blames its caller. */
    public LuaError(String message) {
        this(LuaString.of(message), 1);
    }

    public LuaError(Object value, int level) {
        super(null, null, false, false);
        this.value = value;
        this.level = level;
    }

    /** Its text without a position, as UTF-8. */
    public String message() {
        return value instanceof LuaString text ? text.bytes().toString() : Values.typeName(value);
    }

    /** From an operation of the language, which blames the running function. */
    static LuaError inPlace(String message) {
        return new LuaError(LuaString.of(message), 0);
    }
}
