package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Blocking;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import java.util.List;
import java.util.function.BiConsumer;

/** Pops from the first of several keys that exists. The pop is given that key and its value, opened for editing. */
public final class FirstKey {
    private FirstKey() {}

    /** Replies with a nil array if there is no such key. */
    public static <V extends Value> void pop(Call call, List<Bytes> keys, ValueType<V> type, BiConsumer<Bytes, V> pop) {
        if (!tryPop(call, keys, type, pop)) {
            call.reply().nilArray();
        }
    }

    /** Waits for such a key, where the call may wait, for the seconds given in the word at {@code timeoutAt}. */
    public static <V extends Value> void popOrWait(
            Call call, List<Bytes> keys, ValueType<V> type, int timeoutAt, BiConsumer<Bytes, V> pop) {
        long timeoutMillis = Blocking.timeoutFromSeconds(call, timeoutAt);
        if (!call.mayWait()) {
            pop(call, keys, type, pop);
        } else if (!tryPop(call, keys, type, pop)) {
            call.engine().blocking().await(call, keys, type, timeoutMillis, false);
        }
    }

    private static <V extends Value> boolean tryPop(
            Call call, List<Bytes> keys, ValueType<V> type, BiConsumer<Bytes, V> pop) {
        for (Bytes key : keys) {
            V value = call.db().edit(key, type);
            if (value != null) {
                pop.accept(key, value);
                return true;
            }
        }
        return false;
    }
}
