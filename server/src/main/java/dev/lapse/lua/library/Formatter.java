package dev.lapse.lua.library;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.TextBuilder;
import java.util.Locale;

/** One call of {@code string.format}, whose conversions are those of C's {@code printf}. */
final class Formatter {
    private static final String FLAGS = "-+ #0";
    private static final int UNSET = -1;
    private static final int USUAL_DECIMALS = 6;

    /** A longer string is taken whole, and a shorter one only up to a zero byte. */
    private static final int LONG_STRING_BYTES = 100;

    private final Arguments arguments;
    private final LuaString format;
    private int next;
    private int position = 1;
    private String flags = "";
    private int width;
    private int precision;

    Formatter(Arguments arguments) {
        this.arguments = arguments;
        format = arguments.string(1);
    }

    LuaString format() {
        try (TextBuilder text = new TextBuilder(arguments.heap())) {
            while (next < format.length()) {
                int letter = format.at(next++);
                if (letter != '%' || skip('%')) {
                    text.buffer().put(letter);
                } else {
                    convert(text.buffer());
                }
            }
            return text.build();
        }
    }

    private int peek() {
        return next < format.length() ? format.at(next) : 0;
    }

    private boolean skip(char letter) {
        boolean present = peek() == letter;
        next += present ? 1 : 0;
        return present;
    }

    private void convert(Buffer out) {
        arguments.heap().step();
        if (++position > arguments.count()) {
            throw arguments.bad(position, "no value");
        }
        readOptions();
        char conversion = (char) peek();
        next++;
        switch (conversion) {
            case 'd', 'i' -> signed(out, arguments.integer(position));
            case 'u', 'o', 'x', 'X' -> unsigned(out, conversion);
            case 'e', 'E', 'f', 'g', 'G' -> decimal(out, conversion);
            case 'c' -> pad(out, upToZero(Bytes.wrap(new byte[] {(byte) arguments.integer(position)})));
            case 's' -> string(out, arguments.string(position).bytes());
            case 'q' -> quote(out, arguments.string(position));
            default -> throw new LuaError("invalid option '%" + (conversion == 0 ? "" : conversion) + "' to 'format'");
        }
    }

    private void readOptions() {
        int start = next;
        while (FLAGS.indexOf(peek()) >= 0) {
            next++;
        }
        if (next - start > FLAGS.length()) {
            throw new LuaError("invalid format (repeated flags)");
        }
        flags = format.slice(start, next).toString();
        width = twoDigits();
        precision = skip('.') ? twoDigits() : UNSET;
        if (Character.isDigit(peek())) {
            throw new LuaError("invalid format (width or precision too long)");
        }
    }

    private int twoDigits() {
        int value = 0;
        for (int i = 0; i < 2 && Character.isDigit(peek()); i++) {
            value = 10 * value + format.at(next++) - '0';
        }
        return value;
    }

    private boolean has(char flag) {
        return flags.indexOf(flag) >= 0;
    }

    private String sign(boolean negative) {
        return negative ? "-" : has('+') ? "+" : has(' ') ? " " : "";
    }

    private void signed(Buffer out, long value) {
        number(
                out,
                sign(value < 0),
                toPrecision(Long.toUnsignedString(value < 0 ? -value : value)),
                precision == UNSET);
    }

    private void unsigned(Buffer out, char conversion) {
        long value = NumberText.toUnsigned(arguments.number(position));
        String digits = toPrecision(Long.toUnsignedString(value, conversion == 'u' ? 10 : conversion == 'o' ? 8 : 16));
        String prefix = "";
        if (has('#') && conversion == 'o') {
            prefix = digits.startsWith("0") ? "" : "0";
        } else if (has('#') && conversion != 'u' && value != 0) {
            prefix = "0" + conversion;
        }
        number(out, prefix, inCaseOf(conversion, digits), precision == UNSET);
    }

    private String toPrecision(String digits) {
        return precision == 0 && digits.equals("0")
                ? ""
                : "0".repeat(Math.max(0, precision - digits.length())) + digits;
    }

    private void decimal(Buffer out, char conversion) {
        double value = arguments.number(position);
        int decimals = precision == UNSET ? USUAL_DECIMALS : precision;
        String digits = switch (conversion) {
            case 'f' -> NumberText.fixed(Math.abs(value), decimals);
            case 'e', 'E' -> NumberText.scientific(Math.abs(value), decimals);
            default -> NumberText.general(Math.abs(value), Math.max(1, decimals), has('#'));
        };
        if (has('#') && Double.isFinite(value) && !digits.contains(".")) {
            digits = digits.replaceFirst("e|$", ".$0");
        }
        number(out, sign(Double.doubleToRawLongBits(value) < 0), inCaseOf(conversion, digits), Double.isFinite(value));
    }

    private static String inCaseOf(char conversion, String text) {
        return Character.isUpperCase(conversion) ? text.toUpperCase(Locale.ROOT) : text;
    }

    private void number(Buffer out, String prefix, String digits, boolean mayHaveZeros) {
        int zeros = mayHaveZeros && has('0') && !has('-') ? width - prefix.length() - digits.length() : 0;
        pad(out, Bytes.of(prefix + "0".repeat(Math.max(0, zeros)) + digits));
    }

    private void string(Buffer out, Bytes text) {
        if (precision == UNSET) {
            pad(out, text.length() >= LONG_STRING_BYTES ? text : upToZero(text));
        } else {
            pad(out, upToZero(text.limit(precision)));
        }
    }

    private static Bytes upToZero(Bytes text) {
        return text.limit(text.find('\0', 0));
    }

    private void pad(Buffer out, Bytes text) {
        String spaces = " ".repeat(Math.max(0, width - text.length()));
        out.put(has('-') ? "" : spaces).put(text).put(has('-') ? spaces : "");
    }

    private static void quote(Buffer out, LuaString text) {
        out.put('"');
        for (int i = 0; i < text.length(); i++) {
            switch (text.at(i)) {
                case '"', '\\', '\n' -> out.put('\\').put(text.at(i));
                case '\r' -> out.put("\\r");
                case 0 -> out.put("\\000");
                default -> out.put(text.at(i));
            }
        }
        out.put('"');
    }
}
