package dev.lapse.script.lua;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;

/** {@code struct}, with the sizes of a little-endian 64-bit machine. An instance walks one format string. */
final class StructLibrary {
    private static final int MAX_INTEGER_BYTES = 32;
    private static final int DEFAULT_ALIGNMENT = 8;

    private final Arguments arguments;
    private final LuaStack stack;
    private final Bytes format;
    private int next;
    private boolean bigEndian;
    private int alignment = 1;
    private char option;
    private int size;

    private StructLibrary(Arguments arguments) {
        this.arguments = arguments;
        stack = arguments.stack();
        format = arguments.bytes(1);
    }

    static void defineIn(LuaStack stack, JavaFunctions functions) {
        functions.define(stack, "pack", arguments -> new StructLibrary(arguments).pack());
        functions.define(stack, "unpack", arguments -> new StructLibrary(arguments).unpack());
        functions.defineNumeric(stack, "size", arguments -> new StructLibrary(arguments).totalSize());
    }

    /** Moves to the next field of the format, applying the switches on the way. */
    private boolean nextField() {
        while (next < format.length() && format.at(next) != 0) {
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

    private int pack() {
        Buffer out = new Buffer();
        int position = 2;
        while (nextField()) {
            out.extend(padding(out.length()));
            switch (option) {
                case 'x' -> out.put(0);
                case 'c', 's' -> putText(out, position++);
                case 'f' -> putBits(out, Float.floatToRawIntBits((float) arguments.number(position++)));
                case 'd' -> putBits(out, Double.doubleToRawLongBits(arguments.number(position++)));
                default -> {
                    double value = arguments.number(position++);
                    putBits(out, value < 0x1p63 ? (long) value : (long) (value - 0x1p63) | Long.MIN_VALUE);
                }
            }
            stack.reserve(out.length());
        }
        stack.push(out.view());
        return 1;
    }

    private void putText(Buffer out, int position) {
        Bytes text = arguments.bytes(position);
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

    private int unpack() {
        ByteBuffer data = arguments.view(2);
        long offset = arguments.integer(3, 1) - 1;
        if (offset == -1) {
            throw arguments.bad(3, "offset must be 1 or greater");
        }
        int base = stack.top();
        while (nextField()) {
            stack.makeRoom(8);
            offset += padding(offset);
            if (option == 'c' && size == 0) {
                size = popSize(base);
            }
            if (offset < 0 || size < 0 || offset > data.capacity() - size) {
                throw arguments.bad(2, "data string too short");
            }
            pushField(data, (int) offset);
            offset += size;
        }
        stack.push((double) offset + 1);
        return stack.top() - base;
    }

    private int popSize(int base) {
        if (stack.top() == base || !stack.isNumeric(-1)) {
            throw new LuaError("format 'c0' needs a previous size");
        }
        int previous = (int) stack.number(-1);
        stack.pop(1);
        return previous;
    }

    private void pushField(ByteBuffer data, int offset) {
        switch (option) {
            case 'x' -> {}
            case 'c' -> stack.push(LuaStack.copy(data, offset, size));
            case 's' -> {
                while (offset + size < data.capacity() && data.get(offset + size) != 0) {
                    size++;
                }
                if (offset + size == data.capacity()) {
                    throw new LuaError("unfinished string in data");
                }
                stack.push(LuaStack.copy(data, offset, size++));
            }
            case 'f' -> stack.push(Float.intBitsToFloat((int) bits(data, offset)));
            case 'd' -> stack.push(Double.longBitsToDouble(bits(data, offset)));
            case 'b', 'h', 'i', 'l' -> {
                int unusedBits = Long.SIZE - 8 * Math.min(size, Long.BYTES);
                stack.push((double) (bits(data, offset) << unusedBits >> unusedBits));
            }
            default -> stack.push(unsigned(bits(data, offset)));
        }
    }

    private static double unsigned(long bits) {
        return bits >= 0 ? (double) bits : 2 * (double) (bits >>> 1 | (bits & 1));
    }

    private long bits(ByteBuffer data, int offset) {
        long bits = 0;
        for (int i = 0; i < size; i++) {
            bits = bits << 8 | (data.get(offset + (bigEndian ? i : size - 1 - i)) & 0xff);
        }
        return bits;
    }
}
