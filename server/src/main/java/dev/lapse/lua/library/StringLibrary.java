package dev.lapse.lua.library;

import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** {@code string}. There is no {@code dump}, since there is no bytecode. */
final class StringLibrary {
    private static final int CASE_BIT = 'a' - 'A';

    private StringLibrary() {}

    static void defineIn(Library library) {
        library.defineNumeric("len", arguments -> arguments.string(1).length());
        library.define("sub", StringLibrary::substring);
        library.define("byte", StringLibrary::codes);
        library.define("char", StringLibrary::fromCodes);
        library.define("rep", StringLibrary::repeat);
        library.define("upper", arguments -> changeCase(arguments, 'a', 'z'));
        library.define("lower", arguments -> changeCase(arguments, 'A', 'Z'));
        library.define("reverse", arguments -> {
            LuaString text = arguments.string(1);
            return build(arguments, text.length(), i -> text.at(text.length() - 1 - i));
        });
        library.define("format", arguments -> new Formatter(arguments).format());
        PatternLibrary.defineIn(library);
    }

    /** A position that counts from the end if it is negative, as one that counts from the start. */
    static long fromStart(long position, LuaString text) {
        return position < 0 ? Math.max(0, position + text.length() + 1) : position;
    }

    private static Bytes range(LuaString text, long first, long last) {
        long from = Math.max(1, fromStart(first, text)) - 1;
        long to = Math.min(text.length(), fromStart(last, text));
        return from < to ? text.slice((int) from, (int) to) : Bytes.EMPTY;
    }

    private static Object substring(Arguments arguments) {
        return arguments.heap().string(range(arguments.string(1), arguments.integer(2), arguments.integer(3, -1)));
    }

    private static Object codes(Arguments arguments) {
        LuaString text = arguments.string(1);
        long first = fromStart(arguments.integer(2, 1), text);
        Bytes range = range(text, first, arguments.integer(3, first));
        if (range.length() + arguments.count() > Arguments.MAX_RESULTS) {
            throw new LuaError("stack overflow (string slice too long)");
        }
        Object[] codes = new Object[range.length()];
        Arrays.setAll(codes, i -> (double) (range.at(i) & 0xff));
        return codes;
    }

    private static Object fromCodes(Arguments arguments) {
        return build(arguments, arguments.count(), i -> {
            long code = arguments.integer(i + 1);
            if (code < 0 || code > 0xff) {
                throw arguments.bad(i + 1, "invalid value");
            }
            return (int) code;
        });
    }

    private static Object repeat(Arguments arguments) {
        Bytes piece = arguments.string(1).bytes();
        long times = Math.max(0, Math.min(Integer.MAX_VALUE, arguments.integer(2)));
        LuaString repeated = arguments.heap().blankString(times * piece.length());
        byte[] target = repeated.bytes().array();
        for (int at = 0; at < target.length; at += piece.length()) {
            piece.copyTo(target, at);
        }
        return repeated;
    }

    private static Object changeCase(Arguments arguments, char first, char last) {
        LuaString text = arguments.string(1);
        return build(
                arguments, text.length(), i -> text.at(i) ^ (text.at(i) >= first && text.at(i) <= last ? CASE_BIT : 0));
    }

    private static LuaString build(Arguments arguments, int length, IntUnaryOperator byteAt) {
        LuaString built = arguments.heap().blankString(length);
        byte[] target = built.bytes().array();
        for (int i = 0; i < length; i++) {
            target[i] = (byte) byteAt.applyAsInt(i);
        }
        return built;
    }
}
