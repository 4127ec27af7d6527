package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Walks over the optional words at the end of a request. */
public final class Options {
    private final Call call;
    private int next;

    public Options(Call call, int first) {
        this.call = call;
        this.next = first;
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
        return Arrays.stream(choices).filter(choice -> take(choice.name())).findFirst();
    }

    /** Takes the next word and returns its index. It is a syntax error if there is none. */
    public int value() {
        if (!hasMore()) {
            throw ErrorReply.syntax();
        }
        return next++;
    }

    /** Takes so many words, which have to be there. */
    public List<Bytes> values(int count) {
        next += count;
        return call.args(next - count, next);
    }

    /** It is a syntax error if any word is left. */
    public void end() {
        if (hasMore()) {
            throw ErrorReply.syntax();
        }
    }
}
