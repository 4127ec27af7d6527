package dev.lapse.script.lua;

import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** {@code bit}: LuaBitOp's operations on 32-bit integers. */
record BitLibrary(LuaStack stack, JavaFunctions functions) {
    private static final int HEX_DIGITS = 8;

    /** Adding it leaves a number's rounded integer part in the low bits of the double. */
    private static final double ROUNDING_BIAS = 0x1.8p52;

    static void defineIn(LuaStack stack, JavaFunctions functions) {
        BitLibrary library = new BitLibrary(stack, functions);
        library.unary("tobit", value -> value);
        library.unary("bnot", value -> ~value);
        library.unary("bswap", Integer::reverseBytes);
        library.folding("band", (left, right) -> left & right);
        library.folding("bor", (left, right) -> left | right);
        library.folding("bxor", (left, right) -> left ^ right);
        library.binary("lshift", (value, distance) -> value << distance);
        library.binary("rshift", (value, distance) -> value >>> distance);
        library.binary("arshift", (value, distance) -> value >> distance);
        library.binary("rol", Integer::rotateLeft);
        library.binary("ror", Integer::rotateRight);
        functions.define(stack, "tohex", BitLibrary::toHex);
    }

    private static int bits(Arguments arguments, int position) {
        return (int) Double.doubleToRawLongBits(arguments.number(position) + ROUNDING_BIAS);
    }

    private void unary(String name, IntUnaryOperator operator) {
        functions.defineNumeric(stack, name, arguments -> operator.applyAsInt(bits(arguments, 1)));
    }

    private void binary(String name, IntBinaryOperator operator) {
        functions.defineNumeric(stack, name, arguments -> operator.applyAsInt(bits(arguments, 1), bits(arguments, 2)));
    }

    private void folding(String name, IntBinaryOperator operator) {
        functions.defineNumeric(stack, name, arguments -> {
            int result = bits(arguments, 1);
            for (int position = arguments.count(); position > 1; position--) {
                result = operator.applyAsInt(result, bits(arguments, position));
            }
            return result;
        });
    }

    private static int toHex(Arguments arguments) {
        int value = bits(arguments, 1);
        long width = arguments.count() < 2 ? HEX_DIGITS : bits(arguments, 2);
        HexFormat format = width < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
        arguments.stack().push(format.toHexDigits(value, (int) Math.min(HEX_DIGITS, Math.abs(width))));
        return 1;
    }
}
