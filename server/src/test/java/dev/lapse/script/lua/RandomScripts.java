package dev.lapse.script.lua;

import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded scripts that always end, for comparing two interpreters. */
final class RandomScripts {
    private final Random random;

    RandomScripts(long seed) {
        random = new Random(seed);
    }

    /** Edits a table, and reports its length and the order of its keys. */
    String tableEdits() {
        String constructor = repeat(random.nextInt(24), ", ", () -> pick("1", "2", "nil", "[" + key() + "] = 3"));
        Supplier<String> edit = () -> pick(
                "t[" + key() + "] = 1",
                "t[" + key() + "] = 1",
                "t[" + key() + "] = nil",
                "t[#t + 1] = 1",
                "table.insert(t, 1, 1)",
                "table.remove(t)",
                "show()");
        return "local t, out = {" + constructor + "}, {}\n"
                + "local function show() out[#out + 1] = #t for k in pairs(t) do out[#out + 1] = tostring(k) end end\n"
                + repeat(random.nextInt(120), "\n", edit) + " show() return table.concat(out, ' ')";
    }

    private String key() {
        return pick(
                "" + random.nextInt(12),
                "" + random.nextInt(70),
                random.nextInt(9) + ".5",
                "'k" + random.nextInt(40) + "'",
                "'" + "long".repeat(12) + random.nextInt(9) + "'",
                pick("true", "false", "-7"));
    }

    /** Sorts jobs of which many are equal, and reports each comparison too. */
    String sort() {
        return "local t, out = {" + repeat(random.nextInt(60), ",", () -> "{" + random.nextInt(8) + "}") + "}, {}\n"
                + "for i, job in ipairs(t) do job.id = i end\n"
                + "table.sort(t, function(a, b) out[#out + 1] = a.id return a[1] < b[1] end)\n"
                + "for _, job in ipairs(t) do out[#out + 1] = job.id end return table.concat(out, ' ')";
    }

    String formats() {
        Supplier<String> call = () -> {
            String conversion = pick("d", "e", "E", "f", "g", "G", "s", "x");
            String value = pick("0", "1", "5", "25", "999999", "1234567", "" + random.nextDouble()) + " * 10 ^ "
                    + (random.nextInt(17) - 8) * random.nextInt(2);
            return "('%" + repeat(random.nextInt(3), "", () -> pick("-", "+", " ", "0")) + pick("", "3", "12")
                    + pick("", ".0", ".1", ".4", ".17") + conversion + "'):format("
                    + (conversion.equals("x") ? "" : pick("", "-1.5 * 1 + ")) + value + ")";
        };
        return "return {" + repeat(30, ", ", call) + "}";
    }

    /** Loops of arithmetic, whose results are changed in place, and are kept in every way that there is. */
    String arithmetic() {
        Supplier<String> statement = () -> pick(
                name() + " = " + formula(3),
                name() + " = " + name() + " + 1",
                name() + " = " + name(),
                "local " + name() + " = " + formula(2),
                "if " + formula(1) + " < 2 then i = i * 2 end",
                "kept[#kept + 1] = " + pick(name(), "i", formula(2)),
                "kept[#kept + 1] = function() return " + pick(name(), "i") + " end",
                "(function() c = c + i end)()");
        return "local kept, a, b, c = {}, 1, 2, 3\n"
                + "local odd = setmetatable({}, {__add = function() a = a + 1 return 4 end})\n"
                + "local _, failure = pcall(function() for i = " + pick("1, 4", "3, 1, -0.5", "'1', 2") + " do\n"
                + repeat(1 + random.nextInt(8), ";\n", statement) + "\nend end)\n"
                + "local out = {tostring(failure)} kept[#kept + 1] = a + b + c\n"
                + "for _, v in ipairs(kept) do v = type(v) == 'function' and v() or v\n"
                + "out[#out + 1] = v ~= v and 'nan' or v == 0 and '0' or tostring(v) end return out";
    }

    private String formula(int depth) {
        if (depth == 0 || random.nextInt(5) == 0) {
            String rare = pick("'3'", "(odd + 1)", "0", "(nil or b)", "(a and 2)", "-a", "kept.x");
            return random.nextInt(12) == 0 ? rare : pick(name(), "i", "2", "7", "0.5");
        }
        // Redis for Arm rounds a remainder once, and for x86 twice. With a power of two that makes no difference.
        String operation = formula(depth - 1) + pick(pick(" + ", " - ", " * ", " / ") + formula(depth - 1), " % 4");
        return pick(operation, "(" + operation + ")");
    }

    /** Statements on a few variables, which may also fail. It reports each value that passes {@code note}. */
    String program() {
        return "local out, a, b, c, t = {}, 1, 2, 3, {1, 2, 3, x = 4}\n"
                + "local function note(...) for i = 1, select('#', ...) do local v = select(i, ...)"
                + " out[#out + 1] = v ~= v and 'nan' or v == 0 and '0' or tostring(v) end return ... end\n"
                + "local function run(...)\n" + block(3) + "\nend\n"
                + "note((pcall(run, 5, 6))) note(a, b, c, t[1], t[2], t.x) return table.concat(out, ' ')";
    }

    private String block(int depth) {
        return repeat(1 + random.nextInt(4), ";\n", () -> statement(depth));
    }

    private String statement(int depth) {
        return switch (random.nextInt(depth == 0 ? 5 : 12)) {
            case 0 -> "local " + repeat(1 + random.nextInt(2), ", ", this::name) + " = " + list(2);
            case 1 -> repeat(1 + random.nextInt(3), ", ", this::variable) + " = " + list(2);
            case 2 -> variable() + " = " + expression(3);
            case 3, 4 -> "note(" + list(3) + ")";
            case 5 ->
                "if " + condition(2) + " then " + block(depth - 1) + " elseif " + condition(1) + " then "
                        + block(depth - 1) + " else " + block(depth - 1) + " end";
            case 6 ->
                "for " + name() + " = 1, 3 do " + block(depth - 1) + "; if " + condition(1) + " then break end end";
            case 7 -> "for _, " + name() + " in ipairs({" + list(1) + "}) do " + block(depth - 1) + " end";
            case 8 -> "repeat " + block(depth - 1) + " until note(" + name() + ") or true";
            case 9 -> "do local n = 0 while n < 2 do n = n + 1 " + block(depth - 1) + " end end";
            case 10 ->
                "local f = function(" + name() + ", ...) " + block(depth - 1) + "; return " + list(1) + " end "
                        + block(depth - 1) + "; note(f(" + list(1) + ", 1))";
            default -> "note((pcall(function(...) " + block(depth - 1) + " end, 7)))";
        };
    }

    private String name() {
        return pick("a", "b", "c");
    }

    private String variable() {
        return pick(name(), name(), "t.x", "t[1]", "t[2]");
    }

    private String list(int depth) {
        return repeat(1 + random.nextInt(3), ", ", () -> expression(depth));
    }

    private String condition(int depth) {
        return pick("", "not ") + "(" + expression(depth) + pick(" < ", " <= ", " > ", " >= ", " == ", " ~= ")
                + expression(depth) + ")";
    }

    private String expression(int depth) {
        return switch (random.nextInt(depth == 0 ? 2 : 10)) {
            case 0 -> variable();
            case 1 -> pick("1", "2", "7", "0.5", "'3'", "...", "(...)");
            case 2, 3 -> expression(depth - 1) + pick(" + ", " - ", " * ", " and ", " or ") + expression(depth - 1);
            case 4 ->
                "(" + condition(depth - 1) + " and " + expression(depth - 1) + " or " + expression(depth - 1) + ")";
            case 5 -> "note(" + list(depth - 1) + ")";
            case 6 -> "#{" + list(depth - 1) + "}";
            case 7 -> "- " + expression(depth - 1);
            case 8 -> "(1 .. (" + expression(depth - 1) + ") + 1 .. 'x'):len()";
            default -> "(" + expression(depth - 1) + ")";
        };
    }

    private static String repeat(int count, String separator, Supplier<String> piece) {
        return Stream.generate(piece).limit(count).collect(Collectors.joining(separator));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
