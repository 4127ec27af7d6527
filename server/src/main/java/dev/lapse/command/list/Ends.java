package dev.lapse.command.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.list.ListValue.End;

/** The words for a list's ends. */
final class Ends {
    private Ends() {}

    static End parse(Bytes word) {
        return parse(word, "LEFT", "RIGHT");
    }

    static End parse(Bytes word, String left, String right) {
        if (!word.is(left) && !word.is(right)) {
            throw ErrorReply.syntax();
        }
        return word.is(left) ? End.LEFT : End.RIGHT;
    }

    static String pushEvent(End end) {
        return end == End.LEFT ? "lpush" : "rpush";
    }

    static String popEvent(End end) {
        return end == End.LEFT ? "lpop" : "rpop";
    }
}
