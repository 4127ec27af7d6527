package dev.lapse.command.server;

import dev.lapse.bytes.Bytes;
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
 * What a node of a Redis or Valkey cluster sends its replicas around a slot's move. Lapse owns no slots, so it obeys the
 * deletes and steps over the bookkeeping. Clients are told that there is no cluster mode.
 */
final class SlotCommands {
    private static final int SLOTS = 16_384;
    private static final int KEYS_PER_DELETE = 1024;
    private static final String SKIPPED = "Stepped over in a primary's stream, and refused to clients.";
    private static final String OBEYED =
            "Deletes the keys in hash slots when a primary says so, and is refused to clients.";

    private SlotCommands() {}

    static void declare(Family server, Family cluster) {
        cluster.administers("setslot", -2, SKIPPED, fromPrimary(call -> {})).anyTime();
        cluster.administers("syncslots", -3, SKIPPED, fromPrimary(call -> {})).anyTime();
        cluster.administers("flushslot slot [ASYNC | SYNC]", -3, OBEYED, fromPrimary(SlotCommands::flushSlot))
                .with(Flag.WRITE)
                .in(Category.KEYSPACE);
        server.removes(
                        "trimslots RANGES count first last [first last ...]",
                        -5,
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
        if (!call.arg(1).is("RANGES") || 2 * call.integer(2, 1, SLOTS) != call.count() - 3) {
            throw ErrorReply.syntax();
        }
        BitSet slots = new BitSet();
        for (int at = 3; at < call.count(); at += 2) {
            int first = slot(call, at);
            int last = slot(call, at + 1);
            if (first > last) {
                throw new ErrorReply("ERR start slot number " + first + " is greater than end slot number " + last);
            }
            slots.set(first, last + 1);
        }
        deleteKeysIn(call, slots);
    }

    private static int slot(Call call, int index) {
        return (int) call.integer(index, 0, SLOTS - 1, "ERR Invalid or out of range slot");
    }

    /** The log gets plain deletes, which any server can replay. */
    private static void deleteKeysIn(Call call, BitSet slots) {
        call.noEffect();
        for (Database database : call.keyspace().databases().toList()) {
            List<Bytes> keys = database.listing().storedKeys(key -> slots.get(slotOf(key)));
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

    /** By the CRC-16 (XMODEM) of the key, or of its hash tag: what stands in its first braces, if anything does. */
    private static int slotOf(Bytes key) {
        int open = key.find('{', 0);
        int close = key.find('}', open);
        Bytes hashed = close < key.length() && close > open + 1 ? key.slice(open + 1, close) : key;
        int crc = 0;
        for (int i = 0; i < hashed.length(); i++) {
            // Eight steps of the division by x^16 + x^12 + x^5 + 1 at once.
            int top = ((crc >> 8) ^ hashed.at(i)) & 0xff;
            top ^= top >> 4;
            crc = (crc << 8) ^ (top << 12) ^ (top << 5) ^ top;
        }
        return crc & (SLOTS - 1);
    }
}
