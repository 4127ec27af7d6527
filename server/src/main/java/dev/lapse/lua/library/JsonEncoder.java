package dev.lapse.lua.library;

import dev.lapse.bytes.Buffer;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.TextBuilder;
import dev.lapse.lua.Values;
import dev.lapse.lua.library.JsonLibrary.Setting;
import java.util.HexFormat;

/** One call of {@code cjson.encode}. Strings are bytes, not Unicode, so a JSON library would not pass them through. */
final class JsonEncoder {
    private static final int DELETE = 0x7f;

    private final Heap heap;
    private final JsonLibrary settings;
    private final Buffer out;

    private JsonEncoder(Heap heap, JsonLibrary settings, Buffer out) {
        this.heap = heap;
        this.settings = settings;
        this.out = out;
    }

    static LuaString encode(Arguments arguments, JsonLibrary settings) {
        try (TextBuilder text = new TextBuilder(arguments.heap())) {
            new JsonEncoder(arguments.heap(), settings, text.buffer()).value(arguments.get(1), 0);
            return text.build();
        }
    }

    private void value(Object value, int depth) {
        heap.step();
        if (value instanceof LuaString text) {
            text(text);
        } else if (value instanceof Double number) {
            number(number);
        } else if (value instanceof LuaTable table) {
            table(table, depth + 1);
        } else if (value instanceof Boolean) {
            out.put(value.toString());
        } else if (Values.isNil(value) || Values.isJsonNull(value)) {
            out.put("null");
        } else {
            throw cannot(value, "type not supported");
        }
    }

    private static LuaError cannot(Object value, String reason) {
        return new LuaError("Cannot serialise " + Values.typeName(value) + ": " + reason);
    }

    private void text(LuaString text) {
        out.put('"');
        int copied = 0;
        for (int i = 0; i < text.length(); i++) {
            int letter = text.at(i);
            if (letter < ' ' || letter == '"' || letter == '\\' || letter == '/' || letter == DELETE) {
                out.put(text.slice(copied, i));
                escape(letter);
                copied = i + 1;
            }
        }
        out.put(text.slice(copied, text.length())).put('"');
    }

    private void escape(int letter) {
        int named = JsonDecoder.ESCAPED.indexOf(letter);
        out.put('\\');
        if (named >= 0) {
            out.put(JsonDecoder.ESCAPE_LETTERS.charAt(named));
        } else {
            out.put('u').put(HexFormat.of().toHexDigits((short) letter));
        }
    }

    private void number(double value) {
        if (Double.isFinite(value)) {
            out.put(NumberText.general(value, settings.get(Setting.PRECISION), false));
            return;
        }
        switch (settings.get(Setting.ENCODE_INVALID_NUMBERS)) {
            case 0 -> throw cannot(value, "must not be NaN or Inf");
            case JsonLibrary.AS_NULL -> out.put("null");
            default -> out.put(Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf");
        }
    }

    private void table(LuaTable table, int depth) {
        if (depth > Math.min(settings.get(Setting.ENCODE_DEPTH), JsonLibrary.MAX_DEPTH)) {
            throw new LuaError("Cannot serialise, excessive nesting (" + depth + ")");
        }

        TableShape shape = TableShape.of(table);
        if (shape.highestIndex() <= 0 || isTooSparse(table, shape)) {
            object(table, depth);
            return;
        }
        for (int i = 0; i < shape.highestIndex(); i++) {
            out.put(i == 0 ? '[' : ',');
            value(table.get(i + 1), depth);
        }
        out.put(']');
    }

    private boolean isTooSparse(LuaTable table, TableShape shape) {
        long ratio = settings.get(Setting.SPARSE_RATIO);
        boolean sparse = ratio > 0
                && shape.highestIndex() > shape.entries() * ratio
                && shape.highestIndex() > settings.get(Setting.SPARSE_SAFE);
        if (sparse && settings.get(Setting.CONVERT_SPARSE) == 0) {
            throw cannot(table, "excessively sparse array");
        }
        return sparse;
    }

    private void object(LuaTable table, int depth) {
        int start = out.put('{').length();
        for (int place = table.nextPlace(-1); place >= 0; place = table.nextPlace(place)) {
            if (out.length() > start) {
                out.put(',');
            }
            Object key = table.keyAt(place);
            if (key instanceof LuaString name) {
                text(name);
            } else if (key instanceof Double number) {
                out.put('"');
                number(number);
                out.put('"');
            } else {
                throw cannot(key, "table key must be a number or string");
            }
            out.put(':');
            value(table.valueAt(place), depth);
        }
        out.put('}');
    }
}
