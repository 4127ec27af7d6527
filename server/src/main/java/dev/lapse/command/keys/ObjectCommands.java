package dev.lapse.command.keys;

import static dev.lapse.engine.table.KeyUse.INSPECT;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.resp.ErrorReply;
import java.util.function.BiConsumer;

/** {@code OBJECT}: how a key is held, and how much it is used. */
final class ObjectCommands {
    private static final String POLICY_NOTE = " Please note that when switching between policies at runtime LRU and"
            + " LFU data will take some time to adjust.";

    private ObjectCommands() {}

    static void declare(Family family) {
        Family object = family.container("object", "Tells how a key is held.");
        add(object, "encoding key", "Names the value's representation.", ObjectCommands::encoding);
        add(
                object,
                "refcount key",
                "Returns 1: no value is shared.",
                (call, entry) -> call.reply().integer(1));
        add(object, "idletime key", "Returns the seconds since the key was used.", ObjectCommands::idleTime);
        add(object, "freq key", "Returns the key's logarithmic access count.", ObjectCommands::frequency);
    }

    private static void add(Family object, String usage, String summary, BiConsumer<Call, Entry> answer) {
        object.reads(usage, summary, call -> {
                    Entry entry = call.db().inspect(call.arg(2));
                    if (entry == null) {
                        call.reply().nil();
                    } else {
                        answer.accept(call, entry);
                    }
                })
                .key(2, INSPECT);
    }

    private static void encoding(Call call, Entry entry) {
        call.reply().bulk(entry.value().encoding());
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
