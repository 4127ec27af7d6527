package dev.lapse.command.stream;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.MessageHistory;
import dev.lapse.value.stream.PendingEntries;
import dev.lapse.value.stream.StreamConsumer;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.Collection;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code XINFO}. */
final class StreamInfo {
    private static final int DEFAULT_FULL_COUNT = 10;

    private StreamInfo() {}

    static void declare(Family streams) {
        Family family = streams.container("xinfo", "Describes streams and their consumer groups.");
        family.reads("stream key [FULL [COUNT count]]", "Describes a stream.", StreamInfo::describe)
                .key(2, KeyUse.READ);
        family.reads("groups key", "Describes a stream's groups.", StreamInfo::groups)
                .key(2, KeyUse.READ);
        family.reads("consumers key group", "Describes a group's consumers.", StreamInfo::consumers)
                .key(2, KeyUse.READ);
    }

    private static StreamValue stream(Call call) {
        return ErrorReply.requireKey(call.db().read(call.arg(2), ValueType.STREAM));
    }

    private static void describe(Call call) {
        StreamValue stream = stream(call);
        Reply reply = call.reply();
        if (call.count() == 3) {
            facts(call, stream, 3);
            reply.bulk("groups").integer(stream.groups().size());
            StreamReplies.entry(reply.bulk("first-entry"), stream.oldest());
            StreamReplies.entry(reply.bulk("last-entry"), stream.newest());
            return;
        }
        long limit = limitOfFull(call);
        facts(call, stream, 2);
        StreamReplies.range(reply.bulk("entries"), stream, StreamId.MIN, StreamId.MAX, limit, false);
        reply.bulk("groups").array(stream.groups().size());
        stream.groups().forEach(group -> fullGroup(reply, group, limit));
    }

    private static long limitOfFull(Call call) {
        boolean hasCount = call.count() == 6 && call.arg(4).is("COUNT");
        if (!call.arg(3).is("FULL") || !(hasCount || call.count() == 4)) {
            throw call.subcommandSyntaxError();
        }
        long count = hasCount ? call.integer(5) : DEFAULT_FULL_COUNT;
        if (count == 0) {
            return StreamValue.NO_LIMIT;
        }
        return count < 0 ? DEFAULT_FULL_COUNT : count;
    }

    /** Some clients refuse a field that Redis 7.4 lacks, so those appear only for a stream that has use for them. */
    private static void facts(Call call, StreamValue stream, int laterFields) {
        MessageHistory history = stream.history();
        Reply reply = call.reply().map((history == null ? 7 : 13) + laterFields);
        counters(reply, stream);
        if (history != null) {
            reply.bulk("idmp-duration").integer(history.limits().seconds());
            reply.bulk("idmp-maxsize").integer(history.limits().messages());
            reply.bulk("pids-tracked").integer(history.rememberedProducers(call.now()));
            reply.bulk("iids-tracked").integer(history.rememberedMessages(call.now()));
            reply.bulk("iids-added").integer(history.added());
            reply.bulk("iids-duplicates").integer(history.duplicates());
        }
    }

    /** Redis's radix tree has a key for each block. Here the tree has a node for each, and a root. */
    private static void counters(Reply reply, StreamValue stream) {
        reply.bulk("length").integer(stream.length());
        reply.bulk("radix-tree-keys").integer(stream.blockCount());
        reply.bulk("radix-tree-nodes").integer(stream.blockCount() + 1L);
        reply.bulk("last-generated-id").bulk(stream.lastId().toBytes());
        reply.bulk("max-deleted-entry-id").bulk(stream.maxDeletedId().toBytes());
        reply.bulk("entries-added").integer(stream.entriesAdded());
        reply.bulk("recorded-first-entry-id").bulk(stream.firstId().toBytes());
    }

    private static void fullGroup(Reply reply, ConsumerGroup group, long limit) {
        progress(reply.map(group.releasedCount() > 0 ? 8 : 7).bulk("name").bulk(group.name()), group);
        reply.bulk("pel-count").integer(group.pending().size());
        if (group.releasedCount() > 0) {
            reply.bulk("nacked-count").integer(group.releasedCount());
        }
        pending(reply, group.pending(), limit, true);
        reply.bulk("consumers").array(group.consumers().size());
        for (StreamConsumer consumer : group.consumers()) {
            reply.map(5).bulk("name").bulk(consumer.name());
            reply.bulk("seen-time").integer(consumer.seenTimeMillis());
            reply.bulk("active-time").integer(consumer.activeTimeMillis());
            reply.bulk("pel-count").integer(consumer.pending().size());
            pending(reply, consumer.pending(), limit, false);
        }
    }

    private static void pending(Reply reply, PendingEntries pending, long limit, boolean withOwners) {

        reply.bulk("pending").array(Math.min(limit, pending.size()));
        IntStream.range(0, pending.size()).limit(limit).mapToObj(pending::at).forEach(entry -> {
            reply.array(withOwners ? 4 : 3).bulk(entry.id().toBytes());
            if (withOwners) {
                reply.bulk(entry.ownerName());
            }
            reply.integer(entry.deliveryTimeMillis()).integer(entry.deliveryCount());
        });
    }

    private static void progress(Reply reply, ConsumerGroup group) {
        reply.bulk("last-delivered-id").bulk(group.lastDeliveredId().toBytes());
        boolean readIsKnown = group.entriesRead() != ConsumerGroup.UNKNOWN;
        integerOrNil(reply.bulk("entries-read"), readIsKnown ? group.entriesRead() : null);
        integerOrNil(reply.bulk("lag"), group.lag());
    }

    private static void integerOrNil(Reply reply, @Nullable Long value) {
        if (value == null) {
            reply.nil();
        } else {
            reply.integer(value);
        }
    }

    private static void groups(Call call) {
        Collection<ConsumerGroup> groups = stream(call).groups();
        Reply reply = call.reply().array(groups.size());
        for (ConsumerGroup group : groups) {
            reply.map(6).bulk("name").bulk(group.name());
            reply.bulk("consumers").integer(group.consumers().size());
            reply.bulk("pending").integer(group.pending().size());
            progress(reply, group);
        }
    }

    private static void consumers(Call call) {
        Collection<StreamConsumer> consumers =
                GroupCommands.namedGroup(call, stream(call)).consumers();
        Reply reply = call.reply().array(consumers.size());
        for (StreamConsumer consumer : consumers) {
            boolean neverActive = consumer.activeTimeMillis() == StreamConsumer.NEVER_ACTIVE;
            reply.map(4).bulk("name").bulk(consumer.name());
            reply.bulk("pending").integer(consumer.pending().size());
            reply.bulk("idle").integer(Math.max(0, call.now() - consumer.seenTimeMillis()));
            reply.bulk("inactive").integer(neverActive ? -1 : Math.max(0, call.now() - consumer.activeTimeMillis()));
        }
    }
}
