package dev.lapse.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.Values;
import dev.lapse.lua.library.JsonLibrary.Setting;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One call of {@code cjson.decode}, with its leniency about numbers and its error texts, which scripts test for. */
final class JsonDecoder {
    static final String ESCAPED = "\"\\/\b\f\n\r\t";
    static final String ESCAPE_LETTERS = "\"\\/bfnrt";

    private static final String PUNCTUATION = "{}[]:,\0";
    private static final String[] PUNCTUATION_NAMES = {
        "T_OBJ_BEGIN", "T_OBJ_END", "T_ARR_BEGIN", "T_ARR_END", "T_COLON", "T_COMMA", "T_END"
    };
    private static final Pattern C_NUMBER = Pattern.compile(
            "[+-]?(?:(inf(?:inity)?)|(nan)|(0x\\p{XDigit}++)|(?:\\d++\\.?+\\d*+|\\.\\d++)(?:e[+-]?\\d++)?)",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern NOT_JSON = Pattern.compile("\\+|-?(0[x\\d]|inf|nan)", Pattern.CASE_INSENSITIVE);
    private static final int UNICODE_ESCAPE_BYTES = 6;
    private static final int LONG_JSON_BYTES = 4096;
    private static final int RECENT_KEYS = 256;

    private final Heap heap;
    private final JsonLibrary settings;
    private final Bytes json;
    private final Buffer text = new Buffer();

    /** The objects of a long document mostly have the same keys, which would take more memory than their values. */
    private final @Nullable LuaString[] recentKeys;

    private int position;

    JsonDecoder(Arguments arguments, JsonLibrary settings) {
        this.settings = settings;
        heap = arguments.heap();
        LuaString source = arguments.string(1);
        heap.scan(source);
        json = source.bytes();
        heap.countGrowthOf(text);
        recentKeys = new LuaString[json.length() < LONG_JSON_BYTES ? 0 : RECENT_KEYS];
    }

    Object decode() {
        if (json.length() >= 2 && (json.at(0) == 0 || json.at(1) == 0)) {
            throw new LuaError("JSON parser does not support UTF-16 or UTF-32");
        }
        Object value = value(0);
        expect('\0', "the end");
        return value;
    }

    /** The byte at an index, or zero past the end. */
    private int at(int index) {
        return index < json.length() ? json.at(index) & 0xff : 0;
    }

    private int peek() {
        while (at(position) == ' ' || at(position) == '\n' || at(position) == '\t' || at(position) == '\r') {
            position++;
        }
        return at(position);
    }

    private boolean skip(char punctuation) {
        boolean present = peek() == punctuation;
        position += present ? 1 : 0;
        return present;
    }

    private void expect(char punctuation, String description) {
        if (!skip(punctuation)) {
            throw unexpected(description);
        }
    }

    /** Names the token that stands where something else was expected. */
    private LuaError unexpected(String expected) {
        int punctuation = PUNCTUATION.indexOf(peek());
        int start = position;
        if (punctuation >= 0) {
            return found(expected, PUNCTUATION_NAMES[punctuation], start);
        }
        Object scalar = scalar(expected);
        String token = Values.isJsonNull(scalar)
                ? "T_NULL"
                : "T_" + Values.typeName(scalar).toUpperCase(Locale.ROOT);
        return found(expected, token, start);
    }

    private static LuaError found(String expected, String token, int index) {
        return new LuaError("Expected " + expected + " but found " + token + " at character " + (index + 1));
    }

    private Object value(int depth) {
        heap.step();
        if (skip('{')) {
            return members(open(depth + 1), depth + 1);
        }
        if (skip('[')) {
            return elements(open(depth + 1), depth + 1);
        }
        if (PUNCTUATION.indexOf(peek()) >= 0) {
            throw unexpected("value");
        }
        return scalar("value");
    }

    private LuaTable open(int depth) {
        if (depth > Math.min(settings.get(Setting.DECODE_DEPTH), JsonLibrary.MAX_DEPTH)) {
            throw new LuaError("Found too many nested data structures (" + depth + ") at character " + position);
        }
        return heap.table();
    }

    private LuaTable members(LuaTable table, int depth) {
        if (skip('}')) {
            return table;
        }
        do {
            if (peek() != '"') {
                throw unexpected("object key string");
            }
            LuaString key = key();
            expect(':', "colon");
            table.set(key, value(depth));
        } while (skip(','));
        expect('}', "comma or object end");
        return table;
    }

    private LuaString key() {
        Bytes name = string("object key string");
        if (recentKeys.length == 0) {
            return heap.string(name);
        }
        int slot = name.hashCode() & (RECENT_KEYS - 1);
        LuaString key = recentKeys[slot];
        if (key == null || !key.bytes().equals(name)) {
            key = heap.string(name);
            recentKeys[slot] = key;
        }
        return key;
    }

    private LuaTable elements(LuaTable table, int depth) {
        if (skip(']')) {
            return table;
        }
        int count = 0;
        do {
            table.set(++count, value(depth));
        } while (skip(','));
        expect(']', "comma or array end");
        return table;
    }

    private Object scalar(String expected) {
        if (at(position) == '"') {
            return heap.string(string(expected));
        }
        if (skipWord("true")) {
            return true;
        }
        if (skipWord("false")) {
            return false;
        }
        return skipWord("null") ? Values.JSON_NULL : number(expected);
    }

    private boolean skipWord(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (at(position + i) != word.charAt(i)) {
                return false;
            }
        }
        position += word.length();
        return true;
    }

    private double number(String expected) {
        int end = position;
        while (Character.isLetterOrDigit(at(end)) || at(end) == '+' || at(end) == '-' || at(end) == '.') {
            end++;
        }
        long whole = Numbers.parseLong(json.slice(position, end));
        if (whole != Numbers.INVALID) {
            position = end;
            return (double) whole;
        }
        if (end - position > NumberText.MAX_NUMERAL_BYTES) {
            throw found(expected, "invalid number", position);
        }
        String word = new String(json.array(), json.offset() + position, end - position, ISO_8859_1);
        boolean numeric = at(position) == '-' || Character.isDigit(at(position));
        boolean notJson = NOT_JSON.matcher(word).lookingAt();
        boolean allowed = notJson ? settings.get(Setting.DECODE_INVALID_NUMBERS) == 1 : numeric;
        Matcher number = C_NUMBER.matcher(word);
        if (!allowed || !number.lookingAt()) {
            throw found(expected, numeric || allowed ? "invalid number" : "invalid token", position);
        }
        position += number.end();
        if (number.group(1) != null) {
            return word.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return number.group(2) != null
                ? Double.NaN
                : Double.parseDouble(number.group() + (number.group(3) != null ? "p0" : ""));
    }

    /** Its bytes last until the next string is read. */
    private Bytes string(String expected) {
        text.truncate(0);
        for (position++; at(position) != '"'; ) {
            if (at(position) == 0) {
                throw found(expected, "unexpected end of string", position);
            } else if (at(position) != '\\') {
                text.put(at(position++));
            } else if (at(position + 1) == 'u') {
                unicodeEscape(expected);
            } else {
                int escape = ESCAPE_LETTERS.indexOf(at(position + 1));
                if (escape < 0) {
                    throw found(expected, "invalid escape code", position);
                }
                text.put(ESCAPED.charAt(escape));
                position += 2;
            }
        }
        position++;
        return text.view();
    }

    private void unicodeEscape(String expected) {
        int first = codeUnit(position);
        int second = codeUnit(position + UNICODE_ESCAPE_BYTES);
        boolean pair = first >= 0 && second >= 0 && Character.isSurrogatePair((char) first, (char) second);
        if (first < 0 || (!pair && Character.isSurrogate((char) first))) {
            throw found(expected, "invalid unicode escape code", position);
        }
        text.put(Character.toString(pair ? Character.toCodePoint((char) first, (char) second) : first));
        position += (pair ? 2 : 1) * UNICODE_ESCAPE_BYTES;
    }

    /** The value of the Unicode escape at an index, or -1 if there is none. */
    private int codeUnit(int index) {
        if (at(index) != '\\' || at(index + 1) != 'u') {
            return -1;
        }
        int unit = 0;
        for (int i = index + 2; i < index + UNICODE_ESCAPE_BYTES; i++) {
            if (!HexFormat.isHexDigit(at(i))) {
                return -1;
            }
            unit = unit << 4 | HexFormat.fromHexDigit(at(i));
        }
        return unit;
    }
}
