package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;
import party.iroiro.luajava.JFunction;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * The stack of one Lua thread. Indexes are Lua's: from 1 at the bottom, or from -1 at the top.
 *
 * <p>A Lua error that was raised below one of these calls would jump over the JVM's frames and crash it. So every
 * access to a table is raw, Lua code runs only under protection, and keys are checked before they are stored.
 */
final class LuaStack {
    static final int REGISTRY = -10_000;

    private static final int COLLECT = 2;
    private static final int COUNT_KIB = 3;
    private static final int UNWATCHED_BYTES = 4096;

    private final Lua51Natives lua;
    private final long state;
    private final BytesToLua bytesToLua;
    private final Watchdog watchdog;

    LuaStack(Lua51Natives lua, long state, BytesToLua bytesToLua, Watchdog watchdog) {
        this.lua = lua;
        this.state = state;
        this.bytesToLua = bytesToLua;
        this.watchdog = watchdog;
    }

    LuaStack ofThread(long thread) {
        return new LuaStack(lua, thread, bytesToLua, watchdog);
    }

    int top() {
        return lua.lua_gettop(state);
    }

    void setTop(int index) {
        lua.lua_settop(state, index);
    }

    void pop(int count) {
        setTop(-count - 1);
    }

    /** Moves the top value down to an index. */
    void sinkTo(int index) {
        lua.lua_insert(state, index);
    }

    void replace(int index) {
        lua.lua_replace(state, index);
    }

    void makeRoom(int slots) {
        if (lua.lua_checkstack(state, slots) == 0) {
            throw new LuaError("stack overflow (too many values)");
        }
    }

    LuaType type(int index) {
        return LuaType.of(lua.lua_type(state, index));
    }

    boolean bool(int index) {
        return lua.lua_toboolean(state, index) != 0;
    }

    /** Whether the value is a number, or a string that spells one. */
    boolean isNumeric(int index) {
        return lua.lua_isnumber(state, index) != 0;
    }

    double number(int index) {
        return lua.lua_tonumber(state, index);
    }

    /** A string's own memory, for as long as it stays on the stack. A number is turned into a string in place. */
    ByteBuffer view(int index) {
        return (ByteBuffer) lua.luaJ_todirectbuffer(state, index);
    }

    Bytes bytes(int index) {
        ByteBuffer view = view(index);
        return copy(view, 0, view.capacity());
    }

    static Bytes copy(ByteBuffer view, int offset, int length) {
        byte[] copy = new byte[length];
        view.get(offset, copy);
        return Bytes.wrap(copy);
    }

    void pushNil() {
        lua.lua_pushnil(state);
    }

    /** Pushes {@code cjson.null}, the only light userdata that a script can hold. */
    void pushJsonNull() {
        lua.lua_pushlightuserdata(state, 0);
    }

    void push(boolean value) {
        lua.lua_pushboolean(state, value ? 1 : 0);
    }

    void push(double value) {
        lua.lua_pushnumber(state, value);
    }

    void push(Bytes value) {
        reserve(value.length());
        bytesToLua.push(this, value);
    }

    void push(String text) {
        push(Bytes.of(text));
    }

    void pushFunction(JFunction function) {
        lua.luaJ_pushfunction(state, function);
    }

    void pushCopy(int index) {
        lua.lua_pushvalue(state, index);
    }

    void pushTable(int elements, int fields) {
        lua.lua_createtable(state, elements, fields);
    }

    /** Pushes the position of the code that called the running function, as errors start with it. */
    void pushCallerPosition() {
        lua.luaL_where(state, 1);
    }

    /** Replaces the strings on top with their concatenation. */
    void join(int count) {
        lua.lua_concat(state, count);
    }

    /** Pushes an element of a table. */
    LuaType pushElement(int table, int position) {
        lua.lua_rawgeti(state, table, position);
        return type(-1);
    }

    /** Replaces the key on top with its value in a table. */
    LuaType lookUp(int table) {
        lua.lua_rawget(state, table);
        return type(-1);
    }

    /** Pushes what a table holds for the key at an index, and returns it as a number, or zero. */
    int pushNumberAt(int table, int key) {
        pushCopy(key);
        lua.lua_rawget(state, table);
        return (int) number(-1);
    }

    /** Stores a number in a table, for the string at an index. */
    void storeNumberAt(int table, int key, int value) {
        pushCopy(key);
        push(value);
        lua.lua_rawset(state, table);
    }

    /** Pushes a field of the table on top. */
    LuaType pushField(String name) {
        push(name);
        return lookUp(-2);
    }

    /** Replaces the key on top with the table's next key and value, or pops it and returns false at the end. */
    boolean next(int table) {
        return lua.lua_next(state, table) != 0;
    }

    /** Pops a value into the table below it. */
    void setElement(int position) {
        lua.lua_rawseti(state, -2, position);
    }

    /** Pops a key and its value into the table below them. */
    void setEntry() {
        LuaType key = type(-2);
        if (key == LuaType.NIL || (key == LuaType.NUMBER && Double.isNaN(number(-2)))) {
            throw new LuaError("table index is " + (key == LuaType.NIL ? "nil" : "NaN"));
        }
        lua.lua_rawset(state, -3);
    }

    /** Pops a value into the table below it, which has no metatable. */
    void setField(String name) {
        lua.lua_setfield(state, -2, name);
    }

    /** Replaces the value on top with a table that holds it as its one field. */
    void wrapAs(String name) {
        pushTable(0, 1);
        sinkTo(-2);
        setField(name);
    }

    /** Pops a value and keeps it alive until the handle is released. */
    int keep() {
        return lua.luaL_ref(state, REGISTRY);
    }

    void pushKept(int handle) {
        lua.lua_rawgeti(state, REGISTRY, handle);
    }

    void release(int handle) {
        lua.luaL_unref(state, REGISTRY, handle);
    }

    /** Calls the function below its arguments. On failure, what the handler at an index made of the error is on top. */
    boolean call(int arguments, int results, int handler) {
        return lua.lua_pcall(state, arguments, results, handler) == 0;
    }

    /** Calls one of the sandbox's own functions, which fail only when the script is being stopped or is too deep. */
    void callOrRaise(int arguments, int results) {
        if (!call(arguments, results, 0)) {
            watchdog.raiseIfStopped();
            throw new LuaError("stack overflow");
        }
    }

    /** Pushes the function that one of the sandbox's own sources compiles to. */
    void pushTrusted(ByteBuffer source) {
        if (lua.luaJ_loadbuffer(state, source, source.capacity(), "=lapse") != 0) {
            throw new IllegalStateException(bytes(-1).toString());
        }
    }

    long heapBytes() {
        return 1024L * lua.lua_gc(state, COUNT_KIB, 0);
    }

    void collectGarbage() {
        lua.lua_gc(state, COLLECT, 0);
    }

    /** Counts one unit of a long piece of work in Java, so that it can be stopped like a loop in Lua. */
    void step() {
        watchdog.step(this);
    }

    /** Ends the script unless this many more bytes fit within its memory limit. */
    void reserve(long bytes) {
        if (bytes > UNWATCHED_BYTES) {
            watchdog.reserve(this, bytes);
        }
    }
}
