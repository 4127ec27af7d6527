package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.Values;
import dev.lapse.resp.Reply;

/** An error that a script returned or raised. It is {@code counted} if a command's failure already was. */
public record ScriptFailure(Bytes text, boolean counted) {
    /** The field that marks the error table of a failed command. Scripts can see it, so it has Redis's name. */
    static final LuaString COUNTED_FIELD = LuaString.of("ignore_error_stats_update");

    /** For any value that was raised. A table has its text in the field {@code err}. */
    static ScriptFailure of(Heap heap, Object error) {
        if (error instanceof LuaTable table) {
            Object text = table.get(Marker.ERR.field());
            return new ScriptFailure(
                    Values.isText(text) ? textOf(heap, text) : Bytes.of("ERR unknown error"),
                    table.get(COUNTED_FIELD).equals(true));
        }
        return new ScriptFailure(
                new Buffer().put("ERR ").put(textOf(heap, error)).view(), false);
    }

    private static Bytes textOf(Heap heap, Object value) {
        if (value instanceof LuaString text) {
            heap.reserveCopies(text.length());
            return text.bytes();
        }
        return Bytes.of(value instanceof Double number ? NumberText.of(number) : Values.describe(value));
    }

    public void writeTo(Reply reply) {
        ResultWriter.line(reply, '-', text);
    }
}
