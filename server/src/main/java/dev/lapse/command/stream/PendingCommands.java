package dev.lapse.command.stream;

import static dev.lapse.value.ValueType.STREAM;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.PendingEntries;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamConsumer;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands on entries that were delivered and not yet acknowledged. */
final class PendingCommands {
    private PendingCommands() {}

    static void declare(Family family) {
        family.removes("xack key group id [id ...]", "Acknowledges pending entries.", PendingCommands::acknowledge)
                .fast()
                .key(KeyUse.MODIFY);
        family.removes(
                        "xnack key group SILENT|FAIL|FATAL IDS numids id [id ...] [RETRYCOUNT count] [FORCE]",
                        "Releases pending entries for any consumer to claim.",
                        call -> new Release(call).run())
                .fast()
                .key(KeyUse.MODIFY);
        family.reads(
                        "xpending key group [[IDLE milliseconds] start end count [consumer]]",
                        "Sums up or lists a group's pending entries.",
                        PendingCommands::pending)
                .key(KeyUse.READ);
        family.removes(
                        "xclaim key group consumer min-idle id [id ...] [IDLE milliseconds] [TIME unix-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID id]",
                        "Gives the named pending entries to a consumer.",
                        call -> new Claim(call).byId())
                .fast()
                .key(KeyUse.MODIFY);
        family.removes(
                        "xautoclaim key group consumer min-idle start [COUNT count] [JUSTID]",
                        "Scans for idle pending entries and gives them to a consumer.",
                        call -> new Claim(call).byScan())
                .with(Flag.FAST)
                .key(KeyUse.REMOVE);
    }

    private static void acknowledge(Call call) {
        StreamValue stream = call.db().editOrCreate(call.key(), STREAM);
        ConsumerGroup group = stream.group(call.arg(2));
        int acknowledged = 0;
        if (group != null) {
            for (StreamId id : StreamIds.exact(call.args(3))) {
                acknowledged += group.acknowledge(id) ? 1 : 0;
            }
        }
        if (acknowledged > 0) {
            call.db().storeUnnoticed(call.key(), stream);
        }
        call.reply().integer(acknowledged);
    }

    private static void pending(Call call) {
        if (call.count() == 3) {
            summarize(call.reply(), group(call));
            return;
        }
        if (call.count() < 6 || call.count() > 9) {
            throw ErrorReply.syntax();
        }
        boolean filtersIdle = call.arg(3).is("IDLE");
        long minIdleMillis = filtersIdle ? call.integer(4) : 0;
        int startAt = filtersIdle ? 5 : 3;
        if (call.count() < startAt + 3) {
            throw ErrorReply.syntax();
        }
        long limit = call.integer(startAt + 2);
        StreamId start = StreamIds.start(call.arg(startAt));
        StreamId end = StreamIds.end(call.arg(startAt + 1));
        PendingEntries entries = pendingOf(call, startAt + 3);
        if (entries == null) {
            call.reply().array(0);
        } else {
            list(call, entries, start, end, minIdleMillis, limit);
        }
    }

    private static void list(
            Call call, PendingEntries entries, StreamId start, StreamId end, long minIdleMillis, long limit) {
        Reply reply = call.reply();
        int mark = reply.beginArray();
        long listed = 0;
        for (int rank = entries.countBefore(start), to = entries.countUpTo(end); rank < to && listed < limit; rank++) {
            PendingEntry entry = entries.at(rank);
            if (entry.isClaimable(minIdleMillis, call.now())) {
                reply.array(4).bulk(entry.id().toBytes()).bulk(entry.ownerName());
                reply.integer(entry.owner() == null ? -1 : entry.idleMillis(call.now()))
                        .integer(entry.deliveryCount());
                listed++;
            }
        }
        reply.endArray(mark, listed);
    }

    private static @Nullable PendingEntries pendingOf(Call call, int consumerAt) {
        ConsumerGroup group = group(call);
        if (consumerAt >= call.count()) {
            return group.pending();
        }
        StreamConsumer consumer = group.consumer(call.arg(consumerAt));
        return consumer == null ? null : consumer.pending();
    }

    private static ConsumerGroup group(Call call) {
        return GroupEdit.existingGroup(call.db().readOrEmpty(call.key(), STREAM), call.key(), call.arg(2), "");
    }

    private static void summarize(Reply reply, ConsumerGroup group) {
        PendingEntries pending = group.pending();
        reply.array(4).integer(pending.size());
        if (pending.isEmpty()) {
            reply.nil().nil().nilArray();
            return;
        }
        List<StreamConsumer> owners = group.consumers().stream()
                .filter(consumer -> !consumer.pending().isEmpty())
                .toList();
        reply.bulk(pending.idAt(0).toBytes())
                .bulk(pending.idAt(pending.size() - 1).toBytes())
                .array(owners.size());
        owners.forEach(
                owner -> reply.array(2).bulk(owner.name()).bulk(owner.pending().size()));
    }
}
