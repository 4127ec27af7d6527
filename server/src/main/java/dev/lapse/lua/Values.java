package dev.lapse.lua;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What holds for values of every type. */
public final class Values {
    private enum Unique {
        NIL,
        JSON_NULL
    }

    public static final Object NIL = Unique.NIL;

    /** {@code cjson.null}, the only userdata that a script can hold. */
    public static final Object JSON_NULL = Unique.JSON_NULL;

    static final Object[] EMPTY = {};

    /** The results of a function that returns nothing. */
    public static final Object NONE = EMPTY;

    private Values() {}

    public static boolean isNil(Object value) {
        return value == Unique.NIL;
    }

    public static boolean isJsonNull(Object value) {
        return value == Unique.JSON_NULL;
    }

    public static boolean isTrue(Object value) {
        return value instanceof Boolean bool ? bool : !isNil(value);
    }

    /** Whether Lua accepts it where a string is expected. */
    public static boolean isText(Object value) {
        return value instanceof LuaString || value instanceof Double;
    }

    public static boolean rawEquals(Object left, Object right) {
        return left instanceof Double a ? right instanceof Double b && a.doubleValue() == b : left.equals(right);
    }

    /** The number that it is, or that it spells. */
    public static @Nullable Double toNumber(Object value) {
        return value instanceof Double number
                ? number
                : value instanceof LuaString text ? NumberText.parse(text.bytes()) : null;
    }

    public static String typeName(Object value) {
        if (value instanceof Collectable object) {
            return object.typeName();
        }
        if (value instanceof Unique) {
            return isNil(value) ? "nil" : "userdata";
        }
        return value instanceof Boolean ? "boolean" : "number";
    }

    /** What {@code tostring} makes of a value that is no string or number. */
    public static String describe(Object value) {
        if (isNil(value) || value instanceof Boolean) {
            return isNil(value) ? "nil" : value.toString();
        }
        return typeName(value) + (isJsonNull(value) ? ": (nil)" : ": 0x" + Integer.toHexString(value.hashCode()));
    }

    /** Results that are these values. */
    public static Object several(Object... values) {
        return values;
    }

    public static Object first(Object results) {
        return results instanceof Object[] all ? (all.length == 0 ? NIL : all[0]) : results;
    }

    public static Object[] all(Object results) {
        return results instanceof Object[] all ? all : new Object[] {results};
    }

    /** Some values out of an array, and then all of the results. */
    public static Object[] join(Object[] values, int from, int count, Object results) {
        Object[] rest = all(results);
        if (count == 0) {
            return rest;
        }
        Object[] joined = Arrays.copyOfRange(values, from, from + count + rest.length);
        System.arraycopy(rest, 0, joined, count, rest.length);
        return joined;
    }
}
