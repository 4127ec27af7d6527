package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Blocking;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Flag;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Pops from the first of several keys that exists. The pop is given that key and its value, opened for editing. */
public final class FirstKey {
    /** Takes up to so many elements from one side, and replies with them. */
    public interface Many<V, S> {
        void pop(Call call, Bytes key, V value, S side, long count);
    }

    private FirstKey() {}

    /** For {@code key [key ...] timeout}. */
    public static <V extends Value> void popOne(Call call, ValueType<V> type, BiConsumer<Bytes, V> pop) {
        int timeoutAt = call.count() - 1;
        popOrWait(call, call.args(1, timeoutAt), type, timeoutAt, pop);
    }

    /** For {@code numkeys key [key ...] side [COUNT count]}, which in a blocking command follows a timeout. */
    public static <V extends Value, S> void popMany(
            Call call, ValueType<V> type, Function<Bytes, S> sides, Many<V, S> many) {
        int numKeysAt = call.command().has(Flag.BLOCKING) ? 2 : 1;
        long keyCount = call.integer(numKeysAt, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
        if (keyCount >= call.count() - numKeysAt - 1) {
            throw ErrorReply.syntax();
        }
        int sideAt = numKeysAt + 1 + (int) keyCount;
        S side = sides.apply(call.arg(sideAt));
        Options options = new Options(call, sideAt + 1);
        long count = options.take("COUNT", 1)
                ? call.integer(options.value(), 1, Long.MAX_VALUE, "ERR count should be greater than 0")
                : 1;
        options.end();
        popOrWait(
                call,
                call.args(numKeysAt + 1, sideAt),
                type,
                1,
                (key, value) -> many.pop(call, key, value, side, count));
    }

    /** Only a blocking command has a timeout. If there is no such key, a call that cannot wait gets a nil array. */
    private static <V extends Value> void popOrWait(
            Call call, List<Bytes> keys, ValueType<V> type, int timeoutAt, BiConsumer<Bytes, V> pop) {
        boolean blocking = call.command().has(Flag.BLOCKING);
        long timeoutMillis = blocking ? Blocking.timeoutFromSeconds(call, timeoutAt) : 0;
        for (Bytes key : keys) {
            V value = call.db().edit(key, type);
            if (value != null) {
                pop.accept(key, value);
                return;
            }
        }
        if (blocking && call.mayWait()) {
            call.engine().blocking().await(call, keys, type, timeoutMillis, false);
        } else {
            call.reply().nilArray();
        }
    }
}
