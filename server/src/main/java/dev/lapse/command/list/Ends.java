package dev.lapse.command.list;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.value.list.ListValue.End;

/** The words for a list's ends. */
final class Ends {
    private Ends() {}

    static End parse(Bytes word) {
        return Options.either(word, "LEFT", "RIGHT") ? End.LEFT : End.RIGHT;
    }

    static String pushEvent(End end) {
        return end == End.LEFT ? "lpush" : "rpush";
    }

    static String popEvent(End end) {
        return end == End.LEFT ? "lpop" : "rpop";
    }
}
