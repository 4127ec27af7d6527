package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;

/** Turns a command's RESP reply into a Lua value. */
final class ReplyReader {
    private static final int FORMAT_BYTES = 3;
    private static final int SLOTS_PER_LEVEL = 8;

    private final LuaStack stack;
    private final Bytes reply;
    private int position;

    ReplyReader(LuaStack stack, Bytes reply) {
        this.stack = stack;
        this.reply = reply;
    }

    /** Pushes the error table for a text that starts with its code. A lone word is taken as a message. */
    static void pushError(LuaStack stack, Bytes text) {
        int end = text.length();
        while (end > 0 && (text.at(end - 1) == '\r' || text.at(end - 1) == '\n')) {
            end--;
        }
        boolean coded = text.find(' ', 0) < end;
        stack.push(new Buffer().put(coded ? "" : "ERR ").put(text.slice(0, end)).view());
        stack.wrapAs("err");
    }

    void pushNext() {
        stack.step();
        byte type = reply.at(position++);
        Bytes line = line();
        switch (type) {
            case ':' -> stack.push((double) Numbers.parseLong(line));
            case '$' -> bulk(count(line));
            case '*', '>' -> array(count(line));
            case '_' -> stack.pushNil();
            case '#' -> stack.push(line.at(0) == 't');
            case '+' -> wrapped("ok", line);
            case '(' -> wrapped("big_number", line);
            case ',' -> {
                stack.push(Numbers.parseDouble(line));
                stack.wrapAs("double");
            }
            case '-' -> {
                pushError(stack, line);
                stack.push(true);
                stack.setField(ScriptFailure.COUNTED_FIELD);
            }
            case '=' -> verbatim(take(count(line)));
            case '%' -> entries("map", count(line), true);
            case '~' -> entries("set", count(line), false);
            case '|' -> {
                entries("attributes", count(line), true);
                stack.pop(1);
                pushNext();
            }
            default -> throw new IllegalStateException("a reply starts with byte " + type);
        }
    }

    private static int count(Bytes line) {
        return (int) Numbers.parseLong(line);
    }

    private Bytes line() {
        return take(reply.find('\r', position) - position);
    }

    private Bytes take(int length) {
        Bytes taken = reply.slice(position, position + length);
        position += length + 2;
        return taken;
    }

    private void wrapped(String field, Bytes text) {
        stack.push(text);
        stack.wrapAs(field);
    }

    private void bulk(int length) {
        if (length < 0) {
            stack.push(false);
        } else {
            stack.push(take(length));
        }
    }

    private void array(int count) {
        if (count < 0) {
            stack.push(false);
            return;
        }
        stack.makeRoom(SLOTS_PER_LEVEL);
        stack.reserve(16L * count);
        stack.pushTable(count, 0);
        for (int i = 1; i <= count; i++) {
            pushNext();
            stack.setElement(i);
        }
    }

    private void verbatim(Bytes text) {
        wrapped("string", text.slice(FORMAT_BYTES + 1, text.length()));
        stack.push(text.slice(0, FORMAT_BYTES));
        stack.setField("format");
        stack.wrapAs("verbatim_string");
    }

    private void entries(String field, int count, boolean withValues) {
        stack.makeRoom(SLOTS_PER_LEVEL);
        stack.pushTable(0, 0);
        for (int i = 0; i < count; i++) {
            pushNext();
            if (withValues) {
                pushNext();
            } else {
                stack.push(true);
            }
            stack.setEntry();
        }
        stack.wrapAs(field);
    }
}
