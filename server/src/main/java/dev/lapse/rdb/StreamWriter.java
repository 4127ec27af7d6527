package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.ConsumerGroup;
import dev.lapse.value.PendingEntry;
import dev.lapse.value.StreamConsumer;
import dev.lapse.value.StreamEntry;
import dev.lapse.value.StreamId;
import dev.lapse.value.StreamValue;
import java.util.List;
import java.util.function.Consumer;

/** Writes one stream in the layout that {@link StreamReader} describes. */
final class StreamWriter {
    private static final int NODE_ENTRIES = 100;
    private static final int NODE_BYTES = 1 << 16;

    private final RdbOutput output;
    private final boolean withActiveTimes;

    StreamWriter(RdbOutput output, boolean withActiveTimes) {
        this.output = output;
        this.withActiveTimes = withActiveTimes;
    }

    void write(StreamValue stream) {
        output.number(forEachNode(stream, entries -> {}));
        forEachNode(stream, this::writeNode);
        output.number(stream.length());
        id(stream.lastId());
        id(stream.firstId());
        id(stream.maxDeletedId());
        output.number(stream.entriesAdded());
        output.number(stream.groups().size());
        stream.groups().forEach(this::writeGroup);
    }

    /** Returns how many nodes there are. */
    private static int forEachNode(StreamValue stream, Consumer<List<StreamEntry>> visitor) {
        int nodes = 0;
        List<StreamEntry> page = stream.range(StreamId.MIN, StreamId.MAX, NODE_ENTRIES);
        while (!page.isEmpty()) {
            int from = 0;
            long bytes = 0;
            for (int to = 1; to <= page.size(); to++) {
                bytes += StreamValue.entryBytes(page.get(to - 1).fieldsAndValues());
                if (bytes >= NODE_BYTES || to == page.size()) {
                    visitor.accept(page.subList(from, to));
                    nodes++;
                    from = to;
                    bytes = 0;
                }
            }
            page = stream.after(page.get(page.size() - 1).id(), NODE_ENTRIES);
        }
        return nodes;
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

    private void writeGroup(ConsumerGroup group) {
        output.string(group.name());
        id(group.lastDeliveredId());
        output.number(group.entriesRead());
        output.number(group.pending().size());
        for (PendingEntry entry : group.pending().values()) {
            rawId(entry.id());
            output.littleEndian(entry.deliveryTimeMillis(), 8);
            output.number(entry.deliveryCount());
        }
        output.number(group.consumers().size());
        for (StreamConsumer consumer : group.consumers()) {
            output.string(consumer.name());
            output.littleEndian(consumer.seenTimeMillis(), 8);
            if (withActiveTimes) {
                output.littleEndian(consumer.activeTimeMillis(), 8);
            }
            output.number(consumer.pending().size());
            consumer.pending().keySet().forEach(this::rawId);
        }
    }

    private void id(StreamId id) {
        output.number(id.ms());
        output.number(id.sequence());
    }

    private void rawId(StreamId id) {
        output.bigEndian(id.ms(), 8);
        output.bigEndian(id.sequence(), 8);
    }
}
