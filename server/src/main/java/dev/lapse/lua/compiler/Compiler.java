package dev.lapse.lua.compiler;

import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Chunk;
import dev.lapse.lua.Closure;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;

/** Compiles source text. There is no bytecode to load. */
public final class Compiler {
    private static final int MAX_SOURCE_BYTES = 32 << 20;
    private static final int MAX_NAME_BYTES = 256;
    private static final int BYTECODE_MARK = 27;

    private Compiler() {}

    /**
     * Returns the function that runs the source.
     *
     * @throws LuaError with the line and the token at fault
     */
    public static Closure compile(Heap heap, Bytes source, LuaString name) {
        if (source.length() > MAX_SOURCE_BYTES) {
            throw refusal("the source is longer than " + MAX_SOURCE_BYTES + " bytes");
        }
        if (!source.isEmpty() && source.at(0) == BYTECODE_MARK) {
            throw refusal("precompiled chunks are not accepted");
        }
        Bytes start = name.bytes().limit(MAX_NAME_BYTES);
        Chunk chunk = new Chunk(heap.string(start.limit(start.find('\0', 0))).toString());
        chunk.grow(heap, MAX_NAME_BYTES);
        return new Closure(heap, Statements.ofChunk(new Lexer(heap, chunk, source)));
    }

    static LuaError refusal(String message) {
        return new LuaError(LuaString.of(message), LuaError.NOWHERE);
    }
}
