package dev.lapse.lua.library;

import dev.lapse.lua.Arguments;
import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** {@code bit}: LuaBitOp's operations on 32-bit integers. */
record BitLibrary(Library library) {
    private static final int HEX_DIGITS = 8;

    /** Adding it leaves a number's rounded integer part in the low bits of the double. */
    private static final double ROUNDING_BIAS = 0x1.8p52;

    static void defineIn(Library library) {
        BitLibrary bit = new BitLibrary(library);
        bit.unary("tobit", value -> value);
        bit.unary("bnot", value -> ~value);
        bit.unary("bswap", Integer::reverseBytes);
        bit.folding("band", (left, right) -> left & right);
        bit.folding("bor", (left, right) -> left | right);
        bit.folding("bxor", (left, right) -> left ^ right);
        bit.binary("lshift", (value, distance) -> value << distance);
        bit.binary("rshift", (value, distance) -> value >>> distance);
        bit.binary("arshift", (value, distance) -> value >> distance);
        bit.binary("rol", Integer::rotateLeft);
        bit.binary("ror", Integer::rotateRight);
        library.define("tohex", BitLibrary::toHex);
    }

    private static int bits(Arguments arguments, int position) {
        return (int) Double.doubleToRawLongBits(arguments.number(position) + ROUNDING_BIAS);
    }

    private void unary(String name, IntUnaryOperator operator) {
        library.defineNumeric(name, arguments -> operator.applyAsInt(bits(arguments, 1)));
    }

    private void binary(String name, IntBinaryOperator operator) {
        library.defineNumeric(name, arguments -> operator.applyAsInt(bits(arguments, 1), bits(arguments, 2)));
    }

    private void folding(String name, IntBinaryOperator operator) {
        library.defineNumeric(name, arguments -> {
            int result = bits(arguments, 1);
            for (int position = arguments.count(); position > 1; position--) {
                result = operator.applyAsInt(result, bits(arguments, position));
            }
            return result;
        });
    }

    private static Object toHex(Arguments arguments) {
        int value = bits(arguments, 1);
        long width = arguments.count() < 2 ? HEX_DIGITS : bits(arguments, 2);
        HexFormat format = width < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
        return arguments.heap().string(format.toHexDigits(value, (int) Math.min(HEX_DIGITS, Math.abs(width))));
    }
}
