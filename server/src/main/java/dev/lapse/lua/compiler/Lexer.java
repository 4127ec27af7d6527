package dev.lapse.lua.compiler;

import dev.lapse.bytes.Bytes;
import dev.lapse.lua.Chunk;
import dev.lapse.lua.Heap;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import org.jspecify.annotations.Nullable;

/** The parser's place among the tokens, and its errors. */
final class Lexer {
    /** The parser recurses on the thread's own stack. */
    private static final int MAX_LEVELS = 200;

    final Heap heap;
    final Chunk chunk;
    private final Scanner scanner;
    private Token current;
    private @Nullable Token following;
    private int lastLine = 1;
    private int levels;

    Lexer(Heap heap, Chunk chunk, Bytes source) {
        this.heap = heap;
        this.chunk = chunk;
        scanner = new Scanner(heap, chunk, source);
        current = scanner.next();
    }

    String kind() {
        return current.kind();
    }

    boolean isAt(String kind) {
        return current.kind().equals(kind);
    }

    boolean isFollowedBy(String kind) {
        if (following == null) {
            following = scanner.next();
        }
        return following.kind().equals(kind);
    }

    int line() {
        return current.line();
    }

    /** Of the token that was taken last. */
    int lastLine() {
        return lastLine;
    }

    /** Moves on, and returns the value of the token that it leaves. */
    Object take() {
        Token taken = current;
        lastLine = taken.line();
        current = following != null ? following : scanner.next();
        following = null;
        return taken.value();
    }

    boolean skip(String kind) {
        boolean present = isAt(kind);
        if (present) {
            take();
        }
        return present;
    }

    Object expect(String kind) {
        if (!isAt(kind)) {
            throw unexpected("'" + kind + "' expected");
        }
        return take();
    }

    LuaString name() {
        return (LuaString) expect(Token.NAME);
    }

    void expectClosing(String closer, String opener, int openerLine) {
        if (!isAt(closer) && openerLine != line()) {
            throw unexpected("'" + closer + "' expected (to close '" + opener + "' at line " + openerLine + ")");
        }
        expect(closer);
    }

    void descend() {
        if (++levels > MAX_LEVELS) {
            throw error("chunk has too many syntax levels");
        }
    }

    void ascend() {
        levels--;
    }

    LuaError unexpected(String message) {
        String spelling = isAt(Token.END) ? Token.END : scanner.spelling(current.start(), current.end());
        char first = spelling.charAt(0);
        return error(
                message + " near '" + (first < ' ' || first == 0x7f ? "char(" + (int) first + ")" : spelling) + "'");
    }

    LuaError error(String message) {
        return scanner.error(message, line());
    }
}
