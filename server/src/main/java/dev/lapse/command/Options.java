package dev.lapse.command;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Walks over the optional words at the end of a request. */
public final class Options {
    private static final int LONGER_THAN_ANY_KEYWORD = 32;

    private final Call call;
    private int next;

    public Options(Call call, int first) {
        this.call = call;
        this.next = first;
    }

    /** For a request whose optional words have an end, which its arity cannot say. */
    public static void requireAtMost(Call call, int words) {
        if (call.count() > words) {
            throw call.command().parent() == null ? ErrorReply.syntax() : call.subcommandSyntaxError();
        }
    }

    /** Whether the word is the first of two keywords. It is a syntax error if it is neither. */
    public static boolean either(Bytes word, String first, String second) {
        if (!word.is(first) && !word.is(second)) {
            throw ErrorReply.syntax();
        }
        return word.is(first);
    }

    public boolean hasMore() {
        return next < call.count();
    }

    /** The index of the next word. */
    public int position() {
        return next;
    }

    /** Takes the next word if it is this keyword, given in upper case. */
    public boolean take(String keyword) {
        return take(keyword, 0);
    }

    /** Takes the next word if it is this keyword and at least so many words follow, for {@link #value()} to take. */
    public boolean take(String keyword, int values) {
        boolean matches = next + values < call.count() && call.arg(next).is(keyword);
        next += matches ? 1 : 0;
        return matches;
    }

    /** Takes the next word if it is the name of one of these constants. */
    public <E extends Enum<E>> Optional<E> takeOneOf(E[] choices) {
        for (E choice : choices) {
            if (take(choice.name())) {
                return Optional.of(choice);
            }
        }
        return Optional.empty();
    }

    /** Takes the next word and returns its index. It is a syntax error if there is none. */
    public int value() {
        if (!hasMore()) {
            throw ErrorReply.syntax();
        }
        return next++;
    }

    /** Takes the next word, in upper case, to switch on. It makes a string, which {@link #take} does not. */
    public String keyword() {
        Bytes word = call.arg(value()).limit(LONGER_THAN_ANY_KEYWORD);
        return new String(word.array(), word.offset(), word.length(), US_ASCII).toUpperCase(Locale.ROOT);
    }

    /** Takes so many words. It is this error if there are fewer. */
    public List<Bytes> values(long count, String error) {
        if (count > call.count() - next) {
            throw new ErrorReply(error);
        }
        next += (int) count;
        return call.args(next - (int) count, next);
    }

    /** It is a syntax error if any word is left. */
    public void end() {
        if (hasMore()) {
            throw ErrorReply.syntax();
        }
    }

    /** As {@link #end}, after an optional {@code ASYNC} or {@code SYNC}, which mean the same here. */
    public void endWithFlushMode() {
        if (!take("ASYNC")) {
            take("SYNC");
        }
        end();
    }
}
