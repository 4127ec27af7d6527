package dev.lapse.script.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/**
 * Rewrites the two constructs that the stock interpreter cannot run safely, without changing their meaning or lines.
 * The source has already compiled, so a rough lexer is enough.
 *
 * <ul>
 *   <li>A chain {@code a..b..c} is one allocation, however long it is. A joint after every few operands splits it, so
 *       that the memory limit is checked in between.
 *   <li>Calling a function that has named parameters and {@code ...} with too few arguments writes past the end of
 *       Lua's stack (CVE-2014-5461). Such a function is wrapped in one that supplies the missing arguments.
 * </ul>
 */
final class SourceHardener {
    private static final int OPERANDS_PER_JOIN = 4;

    /** The stack's spare slots absorb this many missing arguments, and a method's {@code self}. */
    private static final int HARMLESS_PARAMETERS = 2;

    /** None of these can stand between two operands of a chain that runs. */
    private static final Set<String> CHAIN_BREAKERS =
            Set.of("=", ",", ";", "<", ">", "and", "or", "then", "do", "else", "end", "local", "return", "function");

    private final String source;
    private final StringBuilder out = new StringBuilder();
    private final Deque<Integer> outerChains = new ArrayDeque<>();
    private final Deque<String> blockEndings = new ArrayDeque<>();
    private int position;
    private int copied;
    private int chain;

    private SourceHardener(String source) {
        this.source = source;
    }

    /** Takes a source, and returns a safe one, or nothing if it is safe already. */
    static int harden(Arguments arguments) {
        SourceHardener hardener =
                new SourceHardener(new String(arguments.bytes(1).array(), ISO_8859_1));
        hardener.rewrite();
        if (hardener.copied == 0) {
            return 0;
        }
        hardener.insertAt(hardener.source.length(), "");
        arguments.stack().push(Bytes.wrap(hardener.out.toString().getBytes(ISO_8859_1)));
        return 1;
    }

    private void rewrite() {
        for (String token = nextToken(); !token.isEmpty(); token = nextToken()) {
            if (CHAIN_BREAKERS.contains(token)) {
                chain = 0;
            }
            switch (token) {
                case ".." -> {
                    if (++chain % OPERANDS_PER_JOIN == 0) {
                        insertAt(position, "(''):__joint()..");
                    }
                }
                case "(", "[", "{" -> {
                    outerChains.push(chain);
                    chain = 0;
                }
                case ")", "]", "}" -> chain = outerChains.pop();
                case "if", "do" -> blockEndings.push("");
                case "function" -> blockEndings.push(functionHeader());
                case "end" -> {
                    String ending = blockEndings.pop();
                    if (!ending.isEmpty()) {
                        insertAt(position, ending);
                    }
                }
                default -> {}
            }
        }
    }

    /** Reads a function's name and parameters, and returns what must follow its {@code end}. */
    private String functionHeader() {
        String token;
        do {
            token = nextToken();
        } while (!token.equals("("));
        int parametersAt = position;
        int named = 0;
        boolean variadic = false;
        for (token = nextToken(); !token.equals(")"); token = nextToken()) {
            named += token.equals(",") ? 1 : 0;
            variadic = token.equals("...");
        }
        if (!variadic || named <= HARMLESS_PARAMETERS) {
            return "";
        }
        insertAt(parametersAt, "...) return (function(");
        return ")(('').__padded(" + named + ", ...)) end";
    }

    private void insertAt(int index, String text) {
        out.append(source, copied, index).append(text);
        copied = index;
    }

    private char at(int index) {
        return index < source.length() ? source.charAt(index) : '\n';
    }

    /** The next word or symbol, or the empty string at the end. Comments, strings and numbers are passed over. */
    private String nextToken() {
        while (position < source.length()) {
            int start = position;
            char first = at(position);
            if (source.startsWith("--", position)) {
                position += 2;
                skipComment();
            } else if (first == '"' || first == '\'') {
                skipQuoted(first);
            } else if (isDigit(first) || (first == '.' && isDigit(at(position + 1)))) {
                skipNumber();
            } else if (first <= ' ') {
                position++;
            } else if (!skipLongBrackets()) {
                position = isWordPart(first) ? wordEnd() : symbolEnd();
                return source.substring(start, position);
            }
        }
        return "";
    }

    private int symbolEnd() {
        return position + (source.startsWith("...", position) ? 3 : source.startsWith("..", position) ? 2 : 1);
    }

    private int wordEnd() {
        int end = position;
        while (isWordPart(at(end))) {
            end++;
        }
        return end;
    }

    private void skipNumber() {
        while (isDigit(at(position)) || at(position) == '.') {
            position++;
        }
        if ("eE".indexOf(at(position)) >= 0 && "+-".indexOf(at(position + 1)) >= 0) {
            position += 2;
        }
        position = wordEnd();
    }

    private void skipComment() {
        if (!skipLongBrackets()) {
            while (at(position) != '\n' && at(position) != '\r') {
                position++;
            }
        }
    }

    private void skipQuoted(char quote) {
        position++;
        while (at(position) != quote) {
            position += at(position) == '\\' ? 2 : 1;
        }
        position++;
    }

    private boolean skipLongBrackets() {
        int level = 0;
        while (at(position) == '[' && at(position + 1 + level) == '=') {
            level++;
        }
        if (at(position) != '[' || at(position + 1 + level) != '[') {
            return false;
        }
        position = source.indexOf("]" + "=".repeat(level) + "]", position + level + 2) + level + 2;
        return true;
    }

    private static boolean isDigit(char letter) {
        return letter >= '0' && letter <= '9';
    }

    /** Bytes above ASCII compile outside a string only where the C locale makes them letters. */
    private static boolean isWordPart(char letter) {
        return letter == '_' || letter > 0x7f || Character.isLetterOrDigit(letter);
    }
}
