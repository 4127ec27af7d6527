package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Values;

/** Turns a command's RESP reply into a Lua value. */
final class ReplyReader {
    private static final int FORMAT_BYTES = 3;

    private final Heap heap;
    private final Bytes reply;
    private int position;

    ReplyReader(Heap heap, Bytes reply) {
        this.heap = heap;
        this.reply = reply;
    }

    /** The error table for a text that starts with its code. A lone word is taken as a message. */
    static LuaTable error(Heap heap, Bytes text) {
        heap.reserveCopies(text.length());
        int end = text.length();
        while (end > 0 && (text.at(end - 1) == '\r' || text.at(end - 1) == '\n')) {
            end--;
        }
        boolean coded = text.find(' ', 0) < end;
        return Marker.ERR.wrap(
                heap,
                heap.string(new Buffer()
                        .put(coded ? "" : "ERR ")
                        .put(text.slice(0, end))
                        .view()));
    }

    Object next() {
        heap.step();
        byte type = reply.at(position++);
        Bytes line = take(reply.find('\r', position) - position);
        return switch (type) {
            case ':' -> (double) Numbers.parseLong(line);
            case '$' -> count(line) < 0 ? false : heap.string(take(count(line)));
            case '*', '>' -> count(line) < 0 ? false : array(count(line));
            case '+' -> Marker.OK.wrap(heap, heap.string(line));
            case '-' -> countedError(line);
            default -> ofResp3(type, line);
        };
    }

    private Object ofResp3(byte type, Bytes line) {
        return switch (type) {
            case '_' -> Values.NIL;
            case '#' -> line.at(0) == 't';
            case '(' -> Marker.BIG_NUMBER.wrap(heap, heap.string(line));
            case ',' -> Marker.DOUBLE.wrap(heap, Numbers.parseDouble(line));
            case '=' -> verbatim(take(count(line)));
            case '%' -> Marker.MAP.wrap(heap, entries(count(line), true));
            case '~' -> Marker.SET.wrap(heap, entries(count(line), false));
            case '|' -> {
                entries(count(line), true);
                yield next();
            }
            default -> throw new IllegalStateException("a reply starts with byte " + type);
        };
    }

    private static int count(Bytes line) {
        return (int) Numbers.parseLong(line);
    }

    private Bytes take(int length) {
        Bytes taken = reply.slice(position, position + length);
        position += length + 2;
        return taken;
    }

    private LuaTable countedError(Bytes text) {
        LuaTable error = error(heap, text);
        error.set(ScriptFailure.COUNTED_FIELD, true);
        return error;
    }

    private LuaTable array(int count) {
        LuaTable table = heap.table(count, 0);
        for (int i = 1; i <= count; i++) {
            table.set(i, next());
        }
        return table;
    }

    private LuaTable verbatim(Bytes text) {
        LuaTable table = heap.table();
        table.set(Marker.VERBATIM_TEXT, heap.string(text.slice(FORMAT_BYTES + 1, text.length())));
        table.set(Marker.VERBATIM_FORMAT, heap.string(text.limit(FORMAT_BYTES)));
        return Marker.VERBATIM_STRING.wrap(heap, table);
    }

    private LuaTable entries(int count, boolean withValues) {
        LuaTable table = heap.table();
        for (int i = 0; i < count; i++) {
            table.set(next(), withValues ? next() : true);
        }
        return table;
    }
}
