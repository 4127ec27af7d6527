package dev.lapse.lua.library;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.NumberText;
import dev.lapse.lua.TextBuilder;
import dev.lapse.lua.Values;
import java.util.ArrayList;
import java.util.List;

/** {@code struct}, with the sizes of a little-endian 64-bit machine. An instance walks one format string. */
final class StructLibrary {
    private static final int MAX_INTEGER_BYTES = 32;
    private static final int DEFAULT_ALIGNMENT = 8;

    private final Arguments arguments;

    private final Bytes format;
    private int next;
    private boolean bigEndian;
    private int alignment = 1;
    private char option;
    private int size;

    private StructLibrary(Arguments arguments) {
        this.arguments = arguments;

        LuaString text = arguments.string(1);
        arguments.heap().scan(text);
        format = text.bytes();
    }

    static void defineIn(Library library) {
        library.define("pack", arguments -> new StructLibrary(arguments).pack());
        library.define("unpack", arguments -> new StructLibrary(arguments).unpack());
        library.defineNumeric("size", arguments -> new StructLibrary(arguments).totalSize());
    }

    /** Moves to the next field of the format, applying the switches on the way. */
    private boolean nextField() {
        while (next < format.length() && format.at(next) != 0) {
            arguments.heap().step();
            option = (char) format.at(next++);
            switch (option) {
                case ' ' -> {}
                case '<', '>' -> bigEndian = option == '>';
                case '!' -> {
                    alignment = count(DEFAULT_ALIGNMENT);
                    if (Integer.bitCount(alignment) != 1) {
                        throw new LuaError("alignment " + alignment + " is not a power of 2");
                    }
                }
                default -> {
                    size = fieldSize();
                    return true;
                }
            }
        }
        return false;
    }

    private int fieldSize() {
        return switch (option) {
            case 's' -> 0;
            case 'b', 'B', 'x' -> 1;
            case 'h', 'H' -> 2;
            case 'f' -> 4;
            case 'l', 'L', 'T', 'd' -> 8;
            case 'c' -> count(1);
            case 'i', 'I' -> {
                int bytes = count(4);
                if (bytes > MAX_INTEGER_BYTES) {
                    throw new LuaError("integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
                }
                yield bytes;
            }
            default -> throw arguments.bad(1, "invalid format option '" + option + "'");
        };
    }

    private int count(int otherwise) {
        int start = next;
        long count = 0;
        while (next < format.length() && Character.isDigit(format.at(next))) {
            count = count * 10 + format.at(next++) - '0';
            if (count > Integer.MAX_VALUE) {
                throw new LuaError("integral size overflow");
            }
        }
        return next == start ? otherwise : (int) count;
    }

    private int padding(long offset) {
        int unit = Math.min(size, alignment);
        return unit == 0 || option == 'c' ? 0 : (int) ((unit - (offset & (unit - 1))) & (unit - 1));
    }

    private double totalSize() {
        long total = 0;
        while (nextField()) {
            if (option == 's' || (option == 'c' && size == 0)) {
                throw arguments.bad(1, "option '" + (option == 's' ? "s" : "c0") + "' has no fixed size");
            }
            total += (long) padding(total) + size;
        }
        return (double) total;
    }

    private Object pack() {
        try (TextBuilder text = new TextBuilder(arguments.heap())) {
            packInto(text.buffer());
            return text.build();
        }
    }

    private void packInto(Buffer out) {
        int position = 2;
        while (nextField()) {
            out.extend(padding(out.length()));
            switch (option) {
                case 'x' -> out.put(0);
                case 'c', 's' -> putText(out, position++);
                case 'f' -> putBits(out, Float.floatToRawIntBits((float) arguments.number(position++)));
                case 'd' -> putBits(out, Double.doubleToRawLongBits(arguments.number(position++)));
                default -> putBits(out, NumberText.toUnsigned(arguments.number(position++)));
            }
        }
    }

    private void putText(Buffer out, int position) {
        Bytes text = arguments.string(position).bytes();
        if (text.length() < size) {
            throw arguments.bad(position + 1, "string too short");
        }
        out.put(size == 0 ? text : text.slice(0, size));
        if (option == 's') {
            out.put(0);
        }
    }

    private void putBits(Buffer out, long bits) {
        int start = out.extend(size);
        for (int i = 0; i < Math.min(size, Long.BYTES); i++) {
            out.array()[start + (bigEndian ? size - 1 - i : i)] = (byte) (bits >>> (8 * i));
        }
    }

    private Object unpack() {
        LuaString data = arguments.string(2);
        long offset = arguments.integer(3, 1) - 1;
        if (offset == -1) {
            throw arguments.bad(3, "offset must be 1 or greater");
        }
        List<Object> values = new ArrayList<>();
        while (nextField()) {
            if (values.size() == Arguments.MAX_RESULTS) {
                throw new LuaError("stack overflow (too many results)");
            }
            offset += padding(offset);
            if (option == 'c' && size == 0) {
                size = takeSize(values);
            }
            if (offset < 0 || size < 0 || offset > data.length() - size) {
                throw arguments.bad(2, "data string too short");
            }
            if (option != 'x') {
                values.add(field(data, (int) offset));
            }
            offset += size;
        }
        values.add((double) offset + 1);
        return values.toArray();
    }

    private static int takeSize(List<Object> values) {
        Double previous = values.isEmpty() ? null : Values.toNumber(values.remove(values.size() - 1));
        if (previous == null) {
            throw new LuaError("format 'c0' needs a previous size");
        }
        return previous.intValue();
    }

    private Object field(LuaString data, int offset) {
        return switch (option) {
            case 'c' -> arguments.heap().string(data.slice(offset, offset + size));
            case 's' -> {
                int end = data.bytes().find('\0', offset);
                if (end == data.length()) {
                    arguments.heap().scan(data);
                    throw new LuaError("unfinished string in data");
                }
                size = end - offset + 1;
                yield arguments.heap().string(data.slice(offset, end));
            }
            case 'f' -> (double) Float.intBitsToFloat((int) bits(data, offset));
            case 'd' -> Double.longBitsToDouble(bits(data, offset));
            case 'b', 'h', 'i', 'l' -> {
                int unusedBits = Long.SIZE - 8 * Math.min(size, Long.BYTES);
                yield (double) (bits(data, offset) << unusedBits >> unusedBits);
            }
            default -> NumberText.fromUnsigned(bits(data, offset));
        };
    }

    private long bits(LuaString data, int offset) {
        long bits = 0;
        for (int i = 0; i < size; i++) {
            bits = bits << 8 | data.at(offset + (bigEndian ? i : size - 1 - i));
        }
        return bits;
    }
}
