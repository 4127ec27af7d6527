package dev.lapse.lua.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Chunk;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.Values;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Cuts source text into tokens. */
final class Scanner {
    private static final int END = -1;
    private static final int BYTES_PER_STRING = 96;
    private static final Set<String> KEYWORDS = Set.of(
            "and break do else elseif end false for function if in local nil not or repeat return then true until while"
                    .split(" "));

    private final Heap heap;
    private final Chunk chunk;
    private final Bytes source;
    private final Map<Bytes, LuaString> strings = new HashMap<>();
    private final Buffer text = new Buffer();
    private int start;
    private int position;
    private int line = 1;

    Scanner(Heap heap, Chunk chunk, Bytes source) {
        this.heap = heap;
        this.chunk = chunk;
        this.source = source;
        heap.countGrowthOf(text);
    }

    Token next() {
        skipSpaceAndComments();
        start = position;
        int letter = at(position);
        if (letter == END) {
            return token(Token.END, Values.NIL);
        }
        if (isDigit(letter) || (letter == '.' && isDigit(at(position + 1)))) {
            return number();
        }
        if (isWordLetter(letter)) {
            skipWord();
            String word = spelling(start, position);
            return KEYWORDS.contains(word)
                    ? token(word, Values.NIL)
                    : token(Token.NAME, shared(source.slice(start, position)));
        }
        if (letter == '"' || letter == '\'') {
            return quotedString(letter);
        }
        if (letter == '[' && (at(position + 1) == '[' || at(position + 1) == '=')) {
            return longString();
        }
        position++;
        if (letter == '.' && skip('.')) {
            skip('.');
        } else if ("=<>~".indexOf(letter) >= 0) {
            skip('=');
        }
        return token(spelling(start, position), Values.NIL);
    }

    private Token token(String kind, Object value) {
        return new Token(kind, value, start, position, line);
    }

    String spelling(int from, int to) {
        return new String(
                source.array(), source.offset() + from, Math.min(to - from, LuaString.MAX_EXCERPT_BYTES), ISO_8859_1);
    }

    LuaError error(String message, int itsLine) {
        return Compiler.refusal(chunk.shortName() + ":" + itsLine + ": " + message);
    }

    private LuaError malformed(String message) {
        return error(message + " near '" + spelling(start, position) + "'", line);
    }

    private LuaError unfinished(String what) {
        return error("unfinished " + what + " near '" + Token.END + "'", line);
    }

    /** Equal strings of one source are one object, which a table finds sooner. */
    private LuaString shared(Bytes content) {
        LuaString string = strings.get(content);
        if (string == null) {
            chunk.grow(heap, (long) BYTES_PER_STRING + content.length());
            string = heap.string(content);
            strings.put(string.bytes(), string);
        }
        return string;
    }

    private int at(int index) {
        return index < source.length() ? source.at(index) & 0xff : END;
    }

    private boolean skip(int letter) {
        boolean present = at(position) == letter;
        position += present ? 1 : 0;
        return present;
    }

    private void skipWord() {
        while (isWordLetter(at(position))) {
            position++;
        }
    }

    private boolean isAtLineBreak() {
        return at(position) == '\n' || at(position) == '\r';
    }

    private boolean skipLineBreak() {
        if (!isAtLineBreak()) {
            return false;
        }
        skip(at(position++) == '\n' ? '\r' : '\n');
        line++;
        return true;
    }

    private void skipSpaceAndComments() {
        while (true) {
            heap.step();
            if (at(position) == '-' && at(position + 1) == '-') {
                position += 2;
                skipComment();
            } else if (!NumberText.isSpace(at(position))) {
                return;
            } else if (!skipLineBreak()) {
                position++;
            }
        }
    }

    private void skipComment() {
        int level = levelOfBracket('[');
        if (level >= 0) {
            readLongText(level, "long comment");
            return;
        }
        while (at(position) != END && !isAtLineBreak()) {
            position++;
        }
    }

    /** How many {@code =} lie between the two brackets that are next, or -1 if none are. */
    private int levelOfBracket(char bracket) {
        if (at(position) != bracket) {
            return -1;
        }
        int level = 0;
        while (at(position + 1 + level) == '=') {
            level++;
        }
        return at(position + 1 + level) == bracket ? level : -1;
    }

    private Token longString() {
        int level = levelOfBracket('[');
        if (level < 0) {
            do {
                position++;
            } while (at(position) == '=');
            throw malformed("invalid long string delimiter");
        }
        readLongText(level, "long string");
        return token(Token.STRING, shared(text.view()));
    }

    private void readLongText(int level, String what) {
        position += level + 2;
        skipLineBreak();
        text.truncate(0);
        while (levelOfBracket(']') != level) {
            if (at(position) == END) {
                throw unfinished(what);
            }
            text.put(skipLineBreak() ? '\n' : at(position++));
        }
        position += level + 2;
    }

    private Token quotedString(int quote) {
        position++;
        text.truncate(0);
        while (!skip(quote)) {
            if (at(position) == END) {
                throw unfinished("string");
            }
            if (isAtLineBreak()) {
                throw malformed("unfinished string");
            }
            text.put(skip('\\') ? escaped() : at(position++));
        }
        return token(Token.STRING, shared(text.view()));
    }

    private int escaped() {
        if (skipLineBreak()) {
            return '\n';
        }
        if (!isDigit(at(position))) {
            int letter = at(position++);
            int named = "abfnrtv".indexOf(letter);
            return named < 0 ? letter : "\007\b\f\n\r\t\013".charAt(named);
        }
        int backslash = position - 1;
        int value = 0;
        while (position - backslash <= 3 && isDigit(at(position))) {
            value = 10 * value + at(position++) - '0';
        }
        if (value > 0xff) {
            position = backslash;
            throw malformed("escape sequence too large");
        }
        return value;
    }

    private Token number() {
        while (isDigit(at(position)) || at(position) == '.') {
            position++;
        }
        if ((skip('e') || skip('E')) && !skip('+')) {
            skip('-');
        }
        skipWord();
        Double value = NumberText.parse(source.slice(start, position));
        if (value == null) {
            throw malformed("malformed number");
        }
        return token(Token.NUMBER, value);
    }

    private static boolean isDigit(int letter) {
        return letter >= '0' && letter <= '9';
    }

    private static boolean isWordLetter(int letter) {
        return letter == '_' || (letter >= 0 && letter < 0x80 && Character.isLetterOrDigit(letter));
    }
}
