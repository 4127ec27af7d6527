package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.ConsumerGroup;
import dev.lapse.value.PendingEntries;
import dev.lapse.value.PendingEntry;
import dev.lapse.value.StreamConsumer;
import dev.lapse.value.StreamEntry;
import dev.lapse.value.StreamId;
import dev.lapse.value.StreamValue;
import java.util.Iterator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Writes one stream in the layout that {@link StreamReader} describes. */
final class StreamWriter {
    private final RdbOutput output;
    private final Steps<RuntimeException> steps;
    private final boolean withActiveTimes;

    StreamWriter(RdbOutput output, Steps<RuntimeException> steps, boolean withActiveTimes) {
        this.output = output;
        this.steps = steps;
        this.withActiveTimes = withActiveTimes;
    }

    /** Each block becomes a node. */
    void begin(StreamValue stream) {
        StreamId firstId = stream.firstId();
        counted(stream.blockCount(), rank -> writeNode(stream.passBlock(rank)), () -> {
            output.number(stream.length());
            id(stream.lastId());
            id(firstId);
            id(stream.maxDeletedId());
            output.number(stream.entriesAdded());
            Iterator<ConsumerGroup> groups = stream.groups().iterator();
            counted(stream.groups().size(), index -> beginGroup(groups.next()), () -> {});
        });
    }

    /** Writes the count, and then an item in each step. */
    private void counted(int count, IntConsumer writeItem, Steps.Action<RuntimeException> after) {
        output.number(count);
        PrimitiveIterator.OfInt indexes = IntStream.range(0, count).iterator();
        steps.repeat(count, () -> writeItem.accept(indexes.nextInt()), after);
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
        id(group.lastDeliveredId());
        output.number(group.entriesRead());
        PendingEntries pending = group.pending();
        Iterator<StreamConsumer> consumers = group.consumers().iterator();
        counted(
                pending.size(),
                rank -> writePending(pending.at(rank)),
                () -> counted(group.consumers().size(), index -> beginConsumer(consumers.next()), () -> {}));
    }

    private void writePending(PendingEntry entry) {
        rawId(entry.id());
        output.littleEndian(entry.deliveryTimeMillis(), 8);
        output.number(entry.deliveryCount());
    }

    private void beginConsumer(StreamConsumer consumer) {
        output.string(consumer.name());
        output.littleEndian(consumer.seenTimeMillis(), 8);
        if (withActiveTimes) {
            output.littleEndian(consumer.activeTimeMillis(), 8);
        }
        PendingEntries pending = consumer.pending();
        counted(pending.size(), rank -> rawId(pending.idAt(rank)), () -> {});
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
