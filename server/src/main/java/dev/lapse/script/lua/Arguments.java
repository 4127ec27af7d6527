package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;

/** The arguments of a call from Lua to Java, checked with the errors that Lua's own libraries give. */
record Arguments(LuaStack stack, String function) {
    int count() {
        return stack.top();
    }

    boolean has(int position) {
        return !stack.type(position).isAbsent();
    }

    double number(int position) {
        if (!stack.isNumeric(position)) {
            throw expected(position, "number");
        }
        return stack.number(position);
    }

    long integer(int position) {
        return (long) number(position);
    }

    long integer(int position, long otherwise) {
        return has(position) ? integer(position) : otherwise;
    }

    Bytes bytes(int position) {
        requireText(position);
        return stack.bytes(position);
    }

    ByteBuffer view(int position) {
        requireText(position);
        return stack.view(position);
    }

    private void requireText(int position) {
        if (!stack.type(position).isText()) {
            throw expected(position, "string");
        }
    }

    private LuaError expected(int position, String type) {
        return bad(position, type + " expected, got " + stack.type(position).label);
    }

    LuaError bad(int position, String problem) {
        return new LuaError("bad argument #" + position + " to '" + function + "' (" + problem + ")");
    }
}
