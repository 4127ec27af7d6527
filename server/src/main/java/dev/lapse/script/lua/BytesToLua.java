package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;
import java.util.UUID;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Carries bytes into Lua. The binding can push only text, but it can map the memory of a Lua string. So one private
 * string is overwritten in place, and {@code string.sub} copies the new bytes out of it.
 */
final class BytesToLua {
    private static final int CAPACITY_BYTES = 4096;
    private static final int PIECES_PER_JOIN = 32;

    private final ByteBuffer memory;
    private final int box;
    private final int slice;

    /** Takes {@code string.sub} from the top of the stack. */
    BytesToLua(Lua51Natives lua, long state) {
        slice = lua.luaL_ref(state, LuaStack.REGISTRY);
        // Lua shares equal strings. The tail that nobody can guess keeps a script's string from ever being this one.
        lua.luaJ_pushstring(state, " ".repeat(CAPACITY_BYTES) + UUID.randomUUID());
        memory = (ByteBuffer) lua.luaJ_todirectbuffer(state, -1);
        box = lua.luaL_ref(state, LuaStack.REGISTRY);
    }

    void push(LuaStack stack, Bytes bytes) {
        if (bytes.length() <= CAPACITY_BYTES) {
            memory.put(0, bytes.array(), bytes.offset(), bytes.length());
            stack.pushKept(slice);
            stack.pushKept(box);
            stack.push(1);
            stack.push(bytes.length());
            stack.callOrRaise(3, 1);
            return;
        }
        stack.makeRoom(PIECES_PER_JOIN + 4);
        int pieceBytes = Math.max(CAPACITY_BYTES, bytes.length() / PIECES_PER_JOIN + 1);
        int pieces = 0;
        for (int from = 0; from < bytes.length(); from += pieceBytes, pieces++) {
            push(stack, bytes.slice(from, Math.min(bytes.length(), from + pieceBytes)));
        }
        stack.join(pieces);
    }
}
