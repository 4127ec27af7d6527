package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.Reply;

/** An error that a script returned or raised. It is {@code counted} if a command's failure already was. */
public record ScriptFailure(Bytes text, boolean counted) {
    /** The field that marks the error table of a failed command. Scripts can see it, so it has Redis's name. */
    static final String COUNTED_FIELD = "ignore_error_stats_update";

    /** Reads the table on top, whose field {@code err} is a string. */
    static ScriptFailure read(LuaStack stack) {
        stack.pushField("err");
        Bytes text = stack.bytes(-1);
        stack.pop(1);
        boolean counted = stack.pushField(COUNTED_FIELD) == LuaType.BOOLEAN && stack.bool(-1);
        stack.pop(1);
        return new ScriptFailure(text, counted);
    }

    public void writeTo(Reply reply) {
        ResultWriter.line(reply, '-', text);
    }
}
