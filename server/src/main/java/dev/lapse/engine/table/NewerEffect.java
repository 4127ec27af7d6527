package dev.lapse.engine.table;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.journal.Effect;
import dev.lapse.resp.Request;

/**
 * Passes on what only newer servers have a command for.
 *
 * <p>All replicas get the same stream, and a command that one does not know would cost it the whole transaction around
 * it. So the command travels as the arguments of a short script, which tries it and may do something older instead. Lapse
 * knows such a script by its first line, and runs the command itself.
 */
public final class NewerEffect {
    private static final String MARK = "--lapse:newer\n";
    private static final Bytes MARK_BYTES = Bytes.of(MARK);
    private static final int FIRST_WORD = 3;

    private NewerEffect() {}

    /** Starts an effect that the servers which do not know it pass over. */
    public static Effect ifKnown(Call call, String name) {
        return inScript(call, "redis.pcall(unpack(ARGV))", name);
    }

    /** Starts an effect that only Lapse applies. */
    public static Effect forLapse(Call call, String name) {
        return inScript(call, "", name);
    }

    /** Starts an effect for which other servers run this Lua, with the effect's words as {@code ARGV}. */
    public static Effect inScript(Call call, String lua, String name) {
        return call.effect("EVAL").add(MARK + lua).add(0).add(name);
    }

    /** The command inside such an effect. Any other request stays as it is. */
    public static Request unwrap(Request request) {
        boolean wrapped = request.count() > FIRST_WORD
                && request.word(0).is("EVAL")
                && request.word(1).startsWith(MARK_BYTES);
        return wrapped ? Request.of(request.words().subList(FIRST_WORD, request.count())) : request;
    }
}
