package dev.lapse.rdb;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.MessageHistory;
import dev.lapse.value.stream.PendingEntries;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamConsumer;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Writes one stream in the layout that {@link StreamReader} describes. */
record StreamWriter(RdbOutput output, Steps<RuntimeException> steps, int type) {

    /** Each block becomes a node. */
    void begin(StreamValue stream) {
        StreamId firstId = stream.firstId();
        counted(stream.blockCount(), rank -> writeNode(stream.passBlock(rank)), () -> {
            output.number(stream.length());
            output.id(stream.lastId());
            output.id(firstId);
            output.id(stream.maxDeletedId());
            output.number(stream.entriesAdded());
            Iterator<ConsumerGroup> groups = stream.groups().iterator();
            counted(stream.groups().size(), index -> beginGroup(groups.next()), () -> {
                if (type == Format.STREAM_WITH_RELEASES) {
                    beginHistory(stream.history());
                }
            });
        });
    }

    /** Writes the count, and then an item in each step. */
    private void counted(int count, IntConsumer writeItem, Steps.Action<RuntimeException> after) {
        output.number(count);
        steps.count(count, writeItem, after);
    }

    private void writeNode(List<StreamEntry> entries) {
        StreamEntry first = entries.get(0);
        ListpackWriter body = new ListpackWriter();
        entries.forEach(entry -> addEntry(entry, first, body));
        ListpackWriter header = new ListpackWriter();
        header.add(entries.size());
        header.add(0);
        header.add(first.fieldsAndValues().size() / 2);
        for (int at = 0; at < first.fieldsAndValues().size(); at += 2) {
            header.add(first.fieldsAndValues().get(at));
        }
        header.add(0);
        output.number(StreamReader.ID_BYTES);
        rawId(first.id());
        output.string(header.followedBy(body));
    }

    private static void addEntry(StreamEntry entry, StreamEntry first, ListpackWriter body) {
        List<Bytes> strings = entry.fieldsAndValues();
        boolean shares = sameFields(strings, first.fieldsAndValues());
        body.add(shares ? StreamReader.SHARES_FIELDS : 0);
        body.add(entry.id().ms() - first.id().ms());
        body.add(entry.id().sequence() - first.id().sequence());
        if (!shares) {
            body.add(strings.size() / 2);
        }
        for (int at = shares ? 1 : 0; at < strings.size(); at += shares ? 2 : 1) {
            body.add(strings.get(at));
        }
        // How many listpack elements the entry has, so that Redis can step backwards.
        body.add(shares ? strings.size() / 2 + 3 : strings.size() + 4);
    }

    private static boolean sameFields(List<Bytes> some, List<Bytes> others) {
        boolean same = some.size() == others.size();
        for (int at = 0; same && at < some.size(); at += 2) {
            same = some.get(at).equals(others.get(at));
        }
        return same;
    }

    private void beginGroup(ConsumerGroup group) {
        output.string(group.name());
        output.id(group.lastDeliveredId());
        output.number(group.entriesRead());
        PendingEntries pending = group.pending();

        counted(pending.size(), rank -> writePending(pending.at(rank)), () -> beginConsumers(group));
    }

    /** Whether a layout without releases has to invent the consumer without a name, who holds them there. */
    static boolean needsStandIn(ConsumerGroup group) {
        return group.releasedCount() > 0 && group.consumer(Bytes.EMPTY) == null;
    }

    private void beginConsumers(ConsumerGroup group) {
        boolean withReleases = type == Format.STREAM_WITH_RELEASES;
        boolean withStandIn = !withReleases && needsStandIn(group);
        IntConsumer writeReleased = rank -> rawId(group.longestIdle(rank));
        Iterator<StreamConsumer> consumers = group.consumers().iterator();
        output.number(group.consumers().size() + (withStandIn ? 1L : 0));
        steps.repeat(
                group.consumers().size(),
                () -> {
                    StreamConsumer consumer = consumers.next();
                    int released = !withReleases && consumer.name().isEmpty() ? group.releasedCount() : 0;
                    PendingEntries own = consumer.pending();
                    writeConsumer(consumer.name(), consumer.seenTimeMillis(), consumer.activeTimeMillis());
                    output.number((long) own.size() + released);
                    steps.count(
                            own.size(),
                            rank -> rawId(own.idAt(rank)),
                            () -> steps.count(released, writeReleased, () -> {}));
                },
                () -> {
                    if (withStandIn) {
                        writeConsumer(Bytes.EMPTY, 0, StreamConsumer.NEVER_ACTIVE);
                    }
                    if (withStandIn || withReleases) {
                        counted(group.releasedCount(), writeReleased, () -> {});
                    }
                });
    }

    private void writePending(PendingEntry entry) {
        rawId(entry.id());
        output.littleEndian(entry.deliveryTimeMillis(), 8);
        output.number(entry.deliveryCount());
    }

    private void writeConsumer(Bytes name, long seenTimeMillis, long activeTimeMillis) {
        output.string(name);
        output.littleEndian(seenTimeMillis, 8);
        if (type >= Format.STREAM_WITH_ACTIVE_TIMES) {
            output.littleEndian(activeTimeMillis, 8);
        }
    }

    private void beginHistory(@Nullable MessageHistory history) {
        MessageHistory.Limits limits = history == null ? MessageHistory.Limits.DEFAULT : history.limits();
        output.number(limits.seconds());
        output.number(limits.messages());
        int[] rank = {0};
        counted(
                history == null ? 0 : history.producerCount(),
                producer -> {
                    output.string(requireNonNull(history).at(rank[0]).producer());
                    counted(
                            history.runAt(rank[0]),
                            index -> {
                                MessageHistory.Message message = history.at(rank[0]++);
                                output.string(message.name());
                                output.id(message.id());
                            },
                            () -> {});
                },
                () -> {
                    output.number(history == null ? 0 : history.added());
                    output.number(history == null ? 0 : history.duplicates());
                });
    }

    private void rawId(StreamId id) {
        output.bigEndian(id.ms(), 8);
        output.bigEndian(id.sequence(), 8);
    }
}
