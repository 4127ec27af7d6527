package dev.lapse.command.keys;

import static dev.lapse.engine.table.KeyUse.INSPECT;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.resp.ErrorReply;
import java.util.function.Consumer;

/** {@code OBJECT}: how a key is held, and how much it is used. */
final class ObjectCommands {
    private static final String POLICY_NOTE = " Please note that when switching between policies at runtime LRU and"
            + " LFU data will take some time to adjust.";

    private ObjectCommands() {}

    static void declare(Family family) {
        Family object = family.container("object", "Tells how a key is held.");
        object.reads(
                        "encoding key",
                        3,
                        "Names the value's representation.",
                        call -> describe(
                                call, entry -> call.reply().bulk(entry.value().encoding())))
                .key(2, INSPECT);
        object.reads(
                        "refcount key",
                        3,
                        "Returns 1: no value is shared.",
                        call -> describe(call, entry -> call.reply().integer(1)))
                .key(2, INSPECT);
        object.reads(
                        "idletime key",
                        3,
                        "Returns the seconds since the key was used.",
                        call -> describe(call, entry -> idleTime(call, entry)))
                .key(2, INSPECT);
        object.reads(
                        "freq key",
                        3,
                        "Returns the key's logarithmic access count.",
                        call -> describe(call, entry -> frequency(call, entry)))
                .key(2, INSPECT);
    }

    private static void describe(Call call, Consumer<Entry> answer) {
        Entry entry = call.db().inspect(call.arg(2));
        if (entry == null) {
            call.reply().nil();
        } else {
            answer.accept(entry);
        }
    }

    private static void idleTime(Call call, Entry entry) {
        Recency recency = call.keyspace().recency();
        if (recency.isByFrequency()) {
            throw new ErrorReply("ERR An LFU maxmemory policy is selected, idle time not tracked." + POLICY_NOTE);
        }
        call.reply().integer(recency.idleSeconds(entry.recency()));
    }

    private static void frequency(Call call, Entry entry) {
        Recency recency = call.keyspace().recency();
        if (!recency.isByFrequency()) {
            throw new ErrorReply(
                    "ERR An LFU maxmemory policy is not selected, access frequency not tracked." + POLICY_NOTE);
        }
        call.reply().integer(recency.frequency(entry.recency()));
    }
}
