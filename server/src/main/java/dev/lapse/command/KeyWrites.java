package dev.lapse.command;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.config.Setting;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.keyspace.Database;
import dev.lapse.value.Value;

/** What commands on different types do alike to a whole key. */
public final class KeyWrites {
    private KeyWrites() {}

    /** Replaces whatever the key holds with a computed collection. An empty one deletes the key. */
    public static void storeResult(Call call, Bytes key, Value result, EventClass eventClass, String event) {
        if (result.isExhausted()) {
            call.db().delete(key);
        } else {
            call.claimMemory(result.memoryBytes());
            call.db().put(key, result, Database.NEVER);
            call.db().announce(eventClass, event, key);
        }
    }

    /** Passes the call on as the delete of its key, which is {@code UNLINK} if this lazy-free setting is on. */
    public static void travelAsDelete(Call call, Setting<Boolean> lazyFree) {
        call.effect(call.engine().config().get(lazyFree) ? "UNLINK" : "DEL").add(call.key());
    }
}
