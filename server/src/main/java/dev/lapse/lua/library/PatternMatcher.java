package dev.lapse.lua.library;

import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.TextBuilder;
import java.util.Arrays;
import java.util.HexFormat;

/** Lua 5.1's patterns. It counts its steps, so a script can be killed in the middle of a match, and limits its depth. */
final class PatternMatcher {
    static final int FAILED = -1;

    private static final int MAX_CAPTURES = 32;
    private static final int[] NO_CAPTURES = {};
    private static final int MAX_DEPTH = 1000;

    private static final int STILL_OPEN = -1;
    private static final int POSITION_ONLY = -2;

    private final Heap heap;
    private final LuaString text;
    private final LuaString pattern;
    private int[] captureStarts = NO_CAPTURES;
    private int[] captureEnds = NO_CAPTURES;
    private int captures;
    private int depth;

    PatternMatcher(Heap heap, LuaString text, LuaString pattern) {
        this.heap = heap;
        this.text = text;
        this.pattern = pattern;
    }

    boolean isAnchored() {
        return patternAt(0) == '^';
    }

    /** Where a match that starts here ends, or {@link #FAILED}. */
    int matchAt(int start, boolean skipsAnchor) {
        captures = 0;
        return match(start, skipsAnchor ? 1 : 0);
    }

    /** The same, with the pattern taken as plain text. */
    int matchLiterally(int start) {
        return repeatOf(pattern, 0, pattern.length(), start);
    }

    boolean hasCaptures() {
        return captures > 0;
    }

    /** Those of the last match. */
    Object[] captures() {
        Object[] values = new Object[captures];
        Arrays.setAll(values, i -> isPosition(i) ? (Object) (captureStarts[i] + 1.0) : heap.string(captured(i)));
        return values;
    }

    Object[] capturesOrWhole(int start, int end) {
        return hasCaptures() ? captures() : new Object[] {heap.string(text.slice(start, end))};
    }

    void addCapture(int index, TextBuilder out) {
        if (index >= captures) {
            throw new LuaError("invalid capture index");
        }
        out.buffer().put(isPosition(index) ? Bytes.of(captureStarts[index] + 1L) : captured(index));
    }

    private boolean isPosition(int capture) {
        return captureEnds[capture] == POSITION_ONLY;
    }

    private Bytes captured(int capture) {
        if (captureEnds[capture] == STILL_OPEN) {
            throw new LuaError("unfinished capture");
        }
        return text.slice(captureStarts[capture], captureEnds[capture]);
    }

    /** A pattern ends at its first zero byte. */
    private int patternAt(int index) {
        return index < pattern.length() ? pattern.at(index) : 0;
    }

    private int textAt(int index) {
        return index >= 0 && index < text.length() ? text.at(index) : 0;
    }

    /** Where the pattern from {@code item} on ends when it is matched at {@code position}, or {@link #FAILED}. */
    private int match(int position, int item) {
        if (++depth > MAX_DEPTH) {
            throw new LuaError("pattern too complex");
        }
        int end = matchItems(position, item);
        depth--;
        return end;
    }

    private int matchItems(int from, int firstItem) {
        int position = from;
        int item = firstItem;
        while (position != FAILED && patternAt(item) != 0) {
            heap.step();
            int letter = patternAt(item);
            int following = patternAt(item + 1);
            if (letter == '(' || letter == ')') {
                return letter == '(' ? openCapture(position, item) : closeCapture(position, item);
            } else if (letter == '$' && following == 0) {
                return position == text.length() ? position : FAILED;
            } else if (letter == '%' && following == 'b') {
                position = balanced(position, item + 2);
                item += 4;
            } else if (letter == '%' && following == 'f') {
                position = frontier(position, item + 2);
                item = classEnd(item + 2);
            } else if (letter == '%' && Character.isDigit(following)) {
                position = backReference(position, following - '1');
                item += 2;
            } else {
                int end = classEnd(item);
                if ("?*+-".indexOf(patternAt(end)) >= 0) {
                    return repeated(position, item, end);
                }
                position = accepts(position, item, end) ? position + 1 : FAILED;
                item = end;
            }
        }
        return position;
    }

    private int repeated(int position, int item, int quantifierAt) {
        int quantifier = patternAt(quantifierAt);
        if (quantifier == '-') {
            for (int at = position; ; at++) {
                int end = match(at, quantifierAt + 1);
                if (end != FAILED || !accepts(at, item, quantifierAt)) {
                    return end;
                }
            }
        }
        int count = 0;
        while ((quantifier != '?' || count == 0) && accepts(position + count, item, quantifierAt)) {
            heap.step();
            count++;
        }
        for (; count >= (quantifier == '+' ? 1 : 0); count--) {
            int end = match(position + count, quantifierAt + 1);
            if (end != FAILED) {
                return end;
            }
        }
        return FAILED;
    }

    private int openCapture(int position, int item) {
        if (captures == MAX_CAPTURES) {
            throw new LuaError("too many captures");
        }
        if (captures == captureStarts.length) {
            captureStarts = Arrays.copyOf(captureStarts, captures + 4);
            captureEnds = Arrays.copyOf(captureEnds, captures + 4);
        }
        boolean empty = patternAt(item + 1) == ')';
        captureStarts[captures] = position;
        captureEnds[captures++] = empty ? POSITION_ONLY : STILL_OPEN;
        int end = match(position, item + (empty ? 2 : 1));
        if (end == FAILED) {
            captures--;
        }
        return end;
    }

    private int closeCapture(int position, int item) {
        for (int i = captures - 1; i >= 0; i--) {
            if (captureEnds[i] == STILL_OPEN) {
                captureEnds[i] = position;
                int end = match(position, item + 1);
                if (end == FAILED) {
                    captureEnds[i] = STILL_OPEN;
                }
                return end;
            }
        }
        throw new LuaError("invalid pattern capture");
    }

    private int backReference(int position, int capture) {
        if (capture < 0 || capture >= captures || captureEnds[capture] == STILL_OPEN) {
            throw new LuaError("invalid capture index");
        }
        return isPosition(capture) ? FAILED : repeatOf(text, captureStarts[capture], captureEnds[capture], position);
    }

    /** Matches the bytes of a range literally. */
    private int repeatOf(LuaString source, int from, int to, int position) {
        if (to - from > text.length() - position) {
            return FAILED;
        }
        for (int i = from; i < to; i++) {
            heap.step();
            if (source.at(i) != text.at(position + i - from)) {
                return FAILED;
            }
        }
        return position + to - from;
    }

    private int balanced(int position, int pairAt) {
        int opener = patternAt(pairAt);
        int closer = patternAt(pairAt + 1);
        if (opener == 0 || closer == 0) {
            throw new LuaError("unbalanced pattern");
        }
        int open = textAt(position) == opener ? 1 : 0;
        for (int at = position + 1; open > 0 && at < text.length(); at++) {
            heap.step();
            open += textAt(at) == closer ? -1 : textAt(at) == opener ? 1 : 0;
            if (open == 0) {
                return at + 1;
            }
        }
        return FAILED;
    }

    private int frontier(int position, int set) {
        if (patternAt(set) != '[') {
            throw new LuaError("missing '[' after '%" + (char) patternAt(set - 1) + "' in pattern");
        }
        int end = classEnd(set);
        return !inSet(textAt(position - 1), set, end) && inSet(textAt(position), set, end) ? position : FAILED;
    }

    /** The index after the single-character class that starts at an index. */
    private int classEnd(int item) {
        if (patternAt(item) == '%') {
            if (patternAt(item + 1) == 0) {
                throw new LuaError("malformed pattern (ends with '%')");
            }
            return item + 2;
        }
        if (patternAt(item) != '[') {
            return item + 1;
        }
        int at = item + (patternAt(item + 1) == '^' ? 2 : 1);
        do {
            heap.step();
            if (patternAt(at) == 0) {
                throw new LuaError("malformed pattern (missing ']')");
            }
            at += patternAt(at) == '%' && patternAt(at + 1) != 0 ? 2 : 1;
        } while (patternAt(at) != ']');
        return at + 1;
    }

    private boolean accepts(int position, int item, int end) {
        if (position >= text.length()) {
            return false;
        }
        int letter = textAt(position);
        return switch (patternAt(item)) {
            case '.' -> true;
            case '%' -> inClass(letter, patternAt(item + 1));
            case '[' -> inSet(letter, item, end);
            default -> patternAt(item) == letter;
        };
    }

    private boolean inSet(int letter, int set, int end) {
        boolean negated = patternAt(set + 1) == '^';
        boolean found = false;
        for (int at = set + (negated ? 2 : 1); !found && at < end - 1; at++) {
            heap.step();
            if (patternAt(at) == '%') {
                found = inClass(letter, patternAt(++at));
            } else if (patternAt(at + 1) == '-' && at + 2 < end - 1) {
                found = letter >= patternAt(at) && letter <= patternAt(at + 2);
                at += 2;
            } else {
                found = letter == patternAt(at);
            }
        }
        return found != negated;
    }

    private static boolean inClass(int letter, int name) {
        boolean upper = letter >= 'A' && letter <= 'Z';
        boolean lower = letter >= 'a' && letter <= 'z';
        boolean digit = letter >= '0' && letter <= '9';
        boolean negated = name >= 'A' && name <= 'Z';
        return negated
                != switch (negated ? name - 'A' + 'a' : name) {
                    case 'a' -> upper || lower;
                    case 'c' -> letter < ' ' || letter == 0x7f;
                    case 'd' -> digit;
                    case 'l' -> lower;
                    case 'p' -> letter > ' ' && letter < 0x7f && !(upper || lower || digit);
                    case 's' -> NumberText.isSpace(letter);
                    case 'u' -> upper;
                    case 'w' -> upper || lower || digit;
                    case 'x' -> HexFormat.isHexDigit(letter);
                    case 'z' -> letter == 0;
                    default -> negated != (letter == name);
                };
    }
}
