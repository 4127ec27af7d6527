package dev.lapse.lua.library;

import dev.lapse.lua.Operators;
import dev.lapse.lua.Values;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** {@code math}, apart from the {@link RandomLibrary}. */
record MathLibrary(Library library) {
    private static final double RADIANS_PER_DEGREE = Math.PI / 180;

    static void defineIn(Library library) {
        MathLibrary math = new MathLibrary(library);
        library.constant("pi", Math.PI);
        library.constant("huge", Double.POSITIVE_INFINITY);
        math.unary("abs", Math::abs);
        math.unary("ceil", Math::ceil);
        math.unary("floor", Math::floor);
        math.unary("sqrt", Math::sqrt);
        math.unary("exp", Math::exp);
        math.unary("log", Math::log);
        math.unary("log10", Math::log10);
        math.unary("sin", Math::sin);
        math.unary("cos", Math::cos);
        math.unary("tan", Math::tan);
        math.unary("asin", Math::asin);
        math.unary("acos", Math::acos);
        math.unary("atan", Math::atan);
        math.unary("sinh", Math::sinh);
        math.unary("cosh", Math::cosh);
        math.unary("tanh", Math::tanh);
        math.unary("deg", radians -> radians / RADIANS_PER_DEGREE);
        math.unary("rad", degrees -> degrees * RADIANS_PER_DEGREE);
        math.binary("atan2", Math::atan2);
        math.binary("pow", Operators::power);
        math.binary("fmod", (a, b) -> a % b);
        math.binary("mod", (a, b) -> a % b);
        math.binary("ldexp", (fraction, exponent) -> Math.scalb(fraction, (int) exponent));
        math.folding("min", (least, next) -> next < least ? next : least);
        math.folding("max", (most, next) -> next > most ? next : most);
        library.define("modf", arguments -> wholeAndFraction(arguments.number(1)));
        library.define("frexp", arguments -> fractionAndExponent(arguments.number(1)));
    }

    private void unary(String name, DoubleUnaryOperator operator) {
        library.defineNumeric(name, arguments -> operator.applyAsDouble(arguments.number(1)));
    }

    private void binary(String name, DoubleBinaryOperator operator) {
        library.defineNumeric(name, arguments -> operator.applyAsDouble(arguments.number(1), arguments.number(2)));
    }

    private void folding(String name, DoubleBinaryOperator operator) {
        library.defineNumeric(name, arguments -> {
            double result = arguments.number(1);
            for (int position = 2; position <= arguments.count(); position++) {
                result = operator.applyAsDouble(result, arguments.number(position));
            }
            return result;
        });
    }

    private static Object wholeAndFraction(double value) {
        double whole = value < 0 ? Math.ceil(value) : Math.floor(value);
        return Values.several(whole, Math.copySign(Double.isInfinite(value) ? 0 : value - whole, value));
    }

    private static Object fractionAndExponent(double value) {
        if (value == 0 || !Double.isFinite(value)) {
            return Values.several(value, 0.0);
        }
        // A subnormal number shows its exponent only once it is scaled up.
        int shift = Math.abs(value) < Double.MIN_NORMAL ? Long.SIZE : 0;
        int exponent = Math.getExponent(Math.scalb(value, shift)) + 1 - shift;
        return Values.several(Math.scalb(value, -exponent), (double) exponent);
    }
}
