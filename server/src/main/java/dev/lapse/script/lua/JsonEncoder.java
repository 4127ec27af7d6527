package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.script.lua.JsonLibrary.Setting;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Locale;

/** One call of {@code cjson.encode}. Strings are bytes, not Unicode, so a JSON library would not pass them through. */
final class JsonEncoder {
    private static final int DELETE = 0x7f;
    private static final int BYTES_BETWEEN_CHECKS = 1 << 16;

    private final LuaStack stack;
    private final JsonLibrary settings;
    private final Buffer out = new Buffer();

    JsonEncoder(LuaStack stack, JsonLibrary settings) {
        this.stack = stack;
        this.settings = settings;
    }

    int encode() {
        popValue(stack.type(-1), 0);
        stack.push(out.view());
        return 1;
    }

    private void popValue(LuaType type, int depth) {
        stack.step();
        switch (type) {
            case STRING -> text(stack.view(-1));
            case NUMBER -> number(stack.number(-1));
            case BOOLEAN -> out.put(stack.bool(-1) ? "true" : "false");
            case TABLE -> table(depth + 1);
            case NIL, LIGHT_USERDATA -> out.put("null");
            default -> throw cannot(type, "type not supported");
        }
        stack.pop(1);
        stack.reserve(out.length());
    }

    private static LuaError cannot(LuaType type, String reason) {
        return new LuaError("Cannot serialise " + type.label + ": " + reason);
    }

    private void text(ByteBuffer text) {
        out.put('"');
        for (int i = 0; i < text.capacity(); i++) {
            int letter = text.get(i) & 0xff;
            int escape = JsonDecoder.ESCAPED.indexOf(letter);
            if (escape >= 0) {
                out.put('\\').put(JsonDecoder.ESCAPE_LETTERS.charAt(escape));
            } else if (letter < ' ' || letter == DELETE) {
                out.put('\\').put('u').put(HexFormat.of().toHexDigits((short) letter));
            } else {
                out.put(letter);
            }
            if ((i + 1) % BYTES_BETWEEN_CHECKS == 0) {
                stack.reserve(out.length());
            }
        }
        out.put('"');
    }

    private void number(double value) {
        if (Double.isFinite(value)) {
            out.put(general(value, settings.get(Setting.PRECISION)));
            return;
        }
        switch (settings.get(Setting.ENCODE_INVALID_NUMBERS)) {
            case 0 -> throw cannot(LuaType.NUMBER, "must not be NaN or Inf");
            case JsonLibrary.AS_NULL -> out.put("null");
            default -> out.put(Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf");
        }
    }

    /** C's {@code %g}, which unlike Java's drops trailing zeros. */
    private static String general(double value, int precision) {
        if (value == 0) {
            return 1 / value < 0 ? "-0" : "0";
        }
        if (value == Math.rint(value) && Math.abs(value) < Math.pow(10, precision)) {
            return Long.toString((long) value);
        }
        BigDecimal rounded = new BigDecimal(value)
                .round(new MathContext(precision, RoundingMode.HALF_EVEN))
                .stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        if (exponent >= -4 && exponent < precision) {
            return rounded.toPlainString();
        }
        return rounded.scaleByPowerOfTen(-exponent).toPlainString() + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    private void table(int depth) {
        if (depth > Math.min(settings.get(Setting.ENCODE_DEPTH), JsonLibrary.MAX_DEPTH)) {
            throw new LuaError("Cannot serialise, excessive nesting (" + depth + ")");
        }
        stack.makeRoom(4);
        TableShape shape = TableShape.of(stack);
        if (shape.highestIndex() <= 0 || isTooSparse(shape)) {
            object(depth);
            return;
        }
        for (int i = 0; i < shape.highestIndex(); i++) {
            out.put(i == 0 ? '[' : ',');
            popValue(stack.pushElement(-1, i + 1), depth);
        }
        out.put(']');
    }

    private boolean isTooSparse(TableShape shape) {
        long ratio = settings.get(Setting.SPARSE_RATIO);
        boolean sparse = ratio > 0
                && shape.highestIndex() > shape.entries() * ratio
                && shape.highestIndex() > settings.get(Setting.SPARSE_SAFE);
        if (sparse && settings.get(Setting.CONVERT_SPARSE) == 0) {
            throw cannot(LuaType.TABLE, "excessively sparse array");
        }
        return sparse;
    }

    private void object(int depth) {
        int start = out.put('{').length();
        for (stack.pushNil(); stack.next(-2); ) {
            if (out.length() > start) {
                out.put(',');
            }
            LuaType key = stack.type(-2);
            if (key == LuaType.STRING) {
                text(stack.view(-2));
            } else if (key == LuaType.NUMBER) {
                out.put('"');
                number(stack.number(-2));
                out.put('"');
            } else {
                throw cannot(key, "table key must be a number or string");
            }
            out.put(':');
            popValue(stack.type(-1), depth);
        }
        out.put('}');
    }
}
