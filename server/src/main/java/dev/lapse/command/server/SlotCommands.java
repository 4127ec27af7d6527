package dev.lapse.command.server;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Database;
import dev.lapse.resp.ErrorReply;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a node of a Redis or Valkey cluster sends its replicas around a slot's move. Outside cluster mode Lapse owns no slots, so it obeys the
 * deletes and steps over the bookkeeping. Clients are told that there is no cluster mode.
 */
public final class SlotCommands {
    private static final int KEYS_PER_DELETE = 1024;
    private static final String SKIPPED = "Stepped over in a primary's stream, and refused to clients.";
    private static final String OBEYED =
            "Deletes the keys in hash slots when a primary says so, and is refused to clients.";

    private SlotCommands() {}

    static void declare(Family server, Family cluster) {
        cluster.administers("setslot", SKIPPED, fromPrimary(call -> {}))
                .arity(-2)
                .anyTime();
        cluster.administers("syncslots", SKIPPED, fromPrimary(call -> {}))
                .arity(-3)
                .anyTime();
        cluster.administers("flushslot slot [ASYNC | SYNC]", OBEYED, fromPrimary(SlotCommands::flushSlot))
                .with(Flag.WRITE)
                .in(Category.KEYSPACE);
        server.removes(
                        "trimslots RANGES count first last [first last ...]",
                        OBEYED,
                        fromPrimary(SlotCommands::trimSlots))
                .in(Category.KEYSPACE, Category.DANGEROUS);
    }

    private static Consumer<Call> fromPrimary(Consumer<Call> handler) {
        return call -> {
            if (call.keyspace().actor() != Actor.REPLAY) {
                throw AbsentFeatures.noCluster();
            }
            handler.accept(call);
            call.reply().ok();
        };
    }

    private static void flushSlot(Call call) {
        new Options(call, 3).endWithFlushMode();
        BitSet slots = new BitSet();
        slots.set(slot(call, 2));
        deleteKeysIn(call, slots);
    }

    private static void trimSlots(Call call) {
        if (!call.arg(1).is("RANGES") || 2 * call.integer(2, 1, Slot.COUNT) != call.count() - 3) {
            throw ErrorReply.syntax();
        }
        deleteKeysIn(call, ranges(call, 3));
    }

    /** Reads pairs of a first and a last slot, from this word to the end. */
    public static BitSet ranges(Call call, int from) {
        BitSet slots = new BitSet();
        for (int at = from; at < call.count(); at += 2) {
            int first = slot(call, at);
            int last = slot(call, at + 1);
            if (first > last) {
                throw new ErrorReply("ERR start slot number " + first + " is greater than end slot number " + last);
            }
            slots.set(first, last + 1);
        }
        return slots;
    }

    private static int slot(Call call, int index) {
        return (int) call.integer(index, 0, Slot.COUNT - 1, "ERR Invalid or out of range slot");
    }

    /** The log gets plain deletes, which any server can replay. */
    private static void deleteKeysIn(Call call, BitSet slots) {
        call.noEffect();
        for (Database database : call.keyspace().databases().toList()) {
            List<Bytes> keys = database.listing().storedKeys(key -> slots.get(Slot.of(key)));
            keys.forEach(database::delete);
            for (int from = 0; from < keys.size(); from += KEYS_PER_DELETE) {
                call.keyspace()
                        .journal()
                        .in(database.index())
                        .add("DEL")
                        .addAll(keys.subList(from, Math.min(keys.size(), from + KEYS_PER_DELETE)));
            }
        }
    }
}
