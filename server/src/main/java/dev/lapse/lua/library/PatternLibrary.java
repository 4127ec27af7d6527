package dev.lapse.lua.library;

import static dev.lapse.lua.library.PatternMatcher.FAILED;

import dev.lapse.lua.Arguments;
import dev.lapse.lua.Builtin;
import dev.lapse.lua.Function;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Machine;
import dev.lapse.lua.TextBuilder;
import dev.lapse.lua.Values;

/** The functions of {@code string} that take a pattern. */
final class PatternLibrary {
    private static final String SPECIALS = "^$*+?.([%-";

    private PatternLibrary() {}

    static void defineIn(Library library) {
        library.define("find", arguments -> search(arguments, true));
        library.define("match", arguments -> search(arguments, false));
        library.define("gmatch", PatternLibrary::iterator);
        library.table().set("gfind", library.table().get(LuaString.of("gmatch")));
        library.define("gsub", PatternLibrary::substitute);
    }

    private static Object search(Arguments arguments, boolean withPositions) {
        LuaString text = arguments.string(1);
        LuaString pattern = arguments.string(2);
        PatternMatcher matcher = new PatternMatcher(arguments.heap(), text, pattern);
        int from =
                (int) Math.max(0, Math.min(text.length(), StringLibrary.fromStart(arguments.integer(3, 1), text) - 1));
        boolean plain = withPositions && (Values.isTrue(arguments.get(4)) || isLiteral(arguments.heap(), pattern));
        boolean anchored = !plain && matcher.isAnchored();
        for (int start = from; start <= (anchored ? from : text.length()); start++) {
            int end = plain ? matcher.matchLiterally(start) : matcher.matchAt(start, anchored);
            if (end != FAILED) {
                return withPositions
                        ? Values.join(new Object[] {start + 1.0, (double) end}, 0, 2, matcher.captures())
                        : matcher.capturesOrWhole(start, end);
            }
        }
        return Values.NIL;
    }

    private static boolean isLiteral(Heap heap, LuaString pattern) {
        heap.scan(pattern);
        for (int i = 0; i < pattern.length() && pattern.at(i) != 0; i++) {
            if (SPECIALS.indexOf(pattern.at(i)) >= 0) {
                return false;
            }
        }
        return true;
    }

    private static Object iterator(Arguments arguments) {
        Matches matches = new Matches(arguments.string(1), arguments.string(2));
        return new Builtin(arguments.heap(), matches, matches.text, matches.pattern);
    }

    private static final class Matches implements Builtin.Body {
        private final LuaString text;
        private final LuaString pattern;
        private int next;

        Matches(LuaString text, LuaString pattern) {
            this.text = text;
            this.pattern = pattern;
        }

        @Override
        public Object apply(Arguments arguments) {
            PatternMatcher matcher = new PatternMatcher(arguments.heap(), text, pattern);
            for (int start = next; start <= text.length(); start++) {
                int end = matcher.matchAt(start, false);
                if (end != FAILED) {
                    next = Math.max(end, start + 1);
                    return matcher.capturesOrWhole(start, end);
                }
            }
            return Values.NONE;
        }
    }

    private static Object substitute(Arguments arguments) {
        LuaString text = arguments.string(1);
        PatternMatcher matcher = new PatternMatcher(arguments.heap(), text, arguments.string(2));
        long most = arguments.integer(4, text.length() + 1L);
        Object replacement = Values.isText(arguments.get(3)) ? arguments.string(3) : arguments.get(3);
        if (!(replacement instanceof LuaString || replacement instanceof LuaTable || replacement instanceof Function)) {
            throw arguments.bad(3, "string/function/table expected");
        }
        try (TextBuilder out = new TextBuilder(arguments.heap())) {
            int count = 0;
            int copied = 0;
            for (int start = 0; count < most && start <= (matcher.isAnchored() ? 0 : text.length()); ) {
                int end = matcher.matchAt(start, matcher.isAnchored());
                if (end != FAILED) {
                    out.buffer().put(text.slice(copied, start));
                    new Match(matcher, text, start, end).replace(arguments.machine(), replacement, out);
                    arguments.dropTemporaries();
                    copied = end;
                    count++;
                }
                start = Math.max(end, start + 1);
            }
            out.buffer().put(text.slice(copied, text.length()));
            return Values.several(out.build(), (double) count);
        }
    }

    private record Match(PatternMatcher matcher, LuaString text, int start, int end) {
        void replace(Machine machine, Object replacement, TextBuilder out) {
            if (replacement instanceof LuaString template) {
                machine.heap().scan(template);
                expand(template, out);
                return;
            }
            Object[] captures = matcher.capturesOrWhole(start, end);
            Object value = replacement instanceof LuaTable
                    ? machine.operators().index(replacement, captures[0])
                    : Values.first(machine.call(replacement, captures));
            if (Values.isText(value)) {
                out.add(value);
            } else if (Values.isTrue(value)) {
                throw new LuaError("invalid replacement value (a " + Values.typeName(value) + ")");
            } else {
                out.buffer().put(text.slice(start, end));
            }
        }

        private void expand(LuaString template, TextBuilder out) {
            for (int i = 0; i < template.length(); i++) {
                boolean escaped = template.at(i) == '%';
                i += escaped ? 1 : 0;
                int letter = i < template.length() ? template.at(i) : 0;
                if (!escaped || !Character.isDigit(letter)) {
                    out.buffer().put(letter);
                } else if (letter == '0' || (letter == '1' && !matcher.hasCaptures())) {
                    out.buffer().put(text.slice(start, end));
                } else {
                    matcher.addCapture(letter - '1', out);
                }
            }
        }
    }
}
