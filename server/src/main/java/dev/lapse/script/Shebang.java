package dev.lapse.script;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import dev.lapse.resp.ErrorReply;
import dev.lapse.script.lua.LuaFunction;
import dev.lapse.script.lua.ScriptFlag;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The first line of a source, as in {@code #!lua flags=no-writes} or {@code #!lua name=locks}. */
final class Shebang {
    private static final Bytes MARK = Bytes.of("#!");
    private static final String FLAGS = "flags=";
    private static final String NAME = "name=";

    private Shebang() {}

    /** The source without its shebang. The line break stays, so that errors name the right line. */
    static Bytes body(Bytes source) {
        return source.startsWith(MARK) ? source.slice(source.find('\n', 0), source.length()) : source;
    }

    /** The flags that a script declares, or null if it has no shebang and so runs by the older, looser rules. */
    static @Nullable Set<ScriptFlag> scriptFlags(Bytes source) {
        if (!source.startsWith(MARK)) {
            return null;
        }
        List<String> words = words(source, "ERR Invalid script shebang", "ERR Invalid engine in script shebang");
        if (!words.get(0).equals("#!lua")) {
            throw new ErrorReply("ERR Unexpected engine in script shebang: " + words.get(0));
        }
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (String option : words.subList(1, words.size())) {
            if (!option.startsWith(FLAGS)) {
                throw new ErrorReply("ERR Unknown lua shebang option: " + option);
            }
            if (!option.equals(FLAGS)) {
                for (String label : option.substring(FLAGS.length()).split(",", -1)) {
                    flags.add(ScriptFlag.labelled(label)
                            .orElseThrow(() -> new ErrorReply("ERR Unexpected flag in script shebang: " + label)));
                }
            }
        }
        return flags;
    }

    static String libraryName(Bytes source) {
        if (!source.startsWith(MARK)) {
            throw new ErrorReply("ERR Missing library metadata");
        }
        List<String> words = words(source, "ERR Invalid library metadata", "ERR Invalid library metadata");
        String name = null;
        for (String option : words.subList(1, words.size())) {
            if (!option.regionMatches(true, 0, NAME, 0, NAME.length())) {
                throw new ErrorReply("ERR Invalid metadata value given: " + option);
            }
            if (name != null) {
                throw new ErrorReply("ERR Invalid metadata value, name argument was given multiple times");
            }
            name = option.substring(NAME.length());
        }
        if (name == null) {
            throw new ErrorReply("ERR Library name was not given");
        }
        if (!LuaFunction.isName(name)) {
            throw new ErrorReply(LuaFunction.BAD_NAME);
        }
        String engine = words.get(0).substring(MARK.length());
        if (!engine.equalsIgnoreCase("lua")) {
            throw new ErrorReply("ERR Engine '" + engine + "' not found");
        }
        return name;
    }

    private static List<String> words(Bytes source, String ifUnterminated, String ifBadlyQuoted) {
        int end = source.find('\n', 0);
        if (end == source.length()) {
            throw new ErrorReply(ifUnterminated);
        }
        List<Bytes> words = Words.split(source.slice(0, end));
        if (words == null) {
            throw new ErrorReply(ifBadlyQuoted);
        }
        return words.stream().map(Bytes::toString).toList();
    }
}
