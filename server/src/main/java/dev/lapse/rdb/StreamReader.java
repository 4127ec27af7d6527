package dev.lapse.rdb;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.MessageHistory;
import dev.lapse.value.stream.StreamConsumer;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.stream.StreamValue.BlockLimits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads one stream. Its entries come in nodes: a listpack that names some fields once, followed by entries whose ids
 * are relative to the node's, and which either use those fields or bring their own.
 *
 * @param withNotes whether {@link StreamNotes} can follow, as they can only in a snapshot
 */
record StreamReader(RdbInput input, Steps<IOException> steps, int type, boolean withNotes) {
    static final int ID_BYTES = 16;
    static final int SHARES_FIELDS = 2;

    private static final int DELETED = 1;
    private static final BlockLimits NEW_BLOCK = new BlockLimits(1, 0);
    private static final BlockLimits SAME_BLOCK = new BlockLimits(0, 0);

    /** Shared field names may be copied into each entry, so a crafted node could otherwise take any amount. */
    private static final int MAX_NODE_GROWTH = 256;

    private static final int RAW_PENDING_BYTES = ID_BYTES + Long.BYTES;

    /** Adds the steps that fill an empty stream, and returns that. */
    StreamValue begin(StreamValue stream) throws IOException {
        // The loop that is added first runs last.
        steps.loop(() -> withNotes && StreamNotes.read(input, stream));
        steps.repeat(input.count(), () -> readNode(stream), () -> {
            // Old versions of Redis could lose count of deletes, and Redis 7 loads what they saved.
            input.require(input.number() >= stream.length(), "a stream's length does not match its entries");
            readCounters(stream);
            steps.repeat(input.count(), () -> beginGroup(stream), () -> beginHistory(stream));
        });
        return stream;
    }

    void skip() throws IOException {
        input.skipStrings(2L * input.count());
        boolean withCounters = type >= Format.STREAM_WITH_COUNTERS;
        input.skipNumbers(withCounters ? 8 : 3);
        for (int groups = input.count(); groups > 0; groups--) {
            input.skipStrings(1);
            input.skipNumbers(withCounters ? 3 : 2);
            for (int pending = input.count(); pending > 0; pending--) {
                input.skip(RAW_PENDING_BYTES);
                input.skipNumbers(1);
            }
            for (int consumers = input.count(); consumers > 0; consumers--) {
                input.skipStrings(1);
                input.skip(type >= Format.STREAM_WITH_ACTIVE_TIMES ? 2 * Long.BYTES : Long.BYTES);
                for (int pending = input.count(); pending > 0; pending--) {
                    input.skip(ID_BYTES);
                }
            }
            for (int released = releasedCount(); released > 0; released--) {
                input.skip(ID_BYTES);
            }
        }
        skipProducers();
        steps.loop(() -> withNotes && StreamNotes.read(input, null));
        steps.finish();
    }

    private void readNode(StreamValue stream) throws IOException {
        Bytes rawBase = input.string();
        input.require(rawBase.length() == ID_BYTES, "a stream node has no id");
        ByteBuffer halves = ByteBuffer.wrap(rawBase.toArray());
        StreamId base = new StreamId(halves.getLong(), halves.getLong());
        PackedElements node = new PackedElements.Listpack(input);
        long maxMemoryBytes = stream.memoryBytes() + MAX_NODE_GROWTH * (node.remaining() + 4096L);
        int nodeBytes = node.totalBytes();
        int entries = 0;
        long lengthBefore = stream.length();
        long liveEntries = node.nextLong();
        node.nextLong();
        List<Bytes> sharedFields = strings(node, node.nextLong());
        node.require(node.nextLong() == 0);
        for (; node.hasNext(); entries++) {
            long flags = node.nextLong();
            StreamId id = new StreamId(base.ms() + node.nextLong(), base.sequence() + node.nextLong());
            List<Bytes> entry =
                    (flags & SHARES_FIELDS) != 0 ? pair(sharedFields, node) : strings(node, 2 * node.nextLong());
            node.nextLong();
            if ((flags & DELETED) == 0) {
                append(stream, id, entry, stream.length() == lengthBefore ? NEW_BLOCK : SAME_BLOCK);
                input.require(stream.memoryBytes() <= maxMemoryBytes, "a stream node unpacks to too much");
            }
        }
        node.require(stream.length() - lengthBefore == liveEntries);
        if (entries > liveEntries && liveEntries > 0) {
            stream.setFillOfLastBlock(entries, nodeBytes);
        }
    }

    private void append(StreamValue stream, StreamId id, List<Bytes> entry, BlockLimits limits)
            throws RdbFormatException {
        input.require(id.isAfter(stream.lastId()), "a stream's entries are out of order");
        input.require(StreamValue.entryBytes(entry) <= StreamValue.MAX_ENTRY_BYTES, "a stream entry is too long");
        stream.append(id, entry, limits);
    }

    private static List<Bytes> strings(PackedElements node, long count) throws RdbFormatException {
        node.require(count > 0);
        List<Bytes> strings = new ArrayList<>();
        while (strings.size() < count) {
            strings.add(node.next());
        }
        return strings;
    }

    private static List<Bytes> pair(List<Bytes> fields, PackedElements values) throws RdbFormatException {
        List<Bytes> entry = new ArrayList<>(2 * fields.size());
        for (Bytes field : fields) {
            entry.add(field);
            entry.add(values.next());
        }
        return entry;
    }

    private void readCounters(StreamValue stream) throws IOException {
        StreamId lastId = input.id();
        input.require(!lastId.isBefore(stream.lastId()), "a stream has an entry after its last id");
        stream.setLastId(lastId);
        if (type >= Format.STREAM_WITH_COUNTERS) {
            input.skipNumbers(2);
            stream.setMaxDeletedId(input.id());
            stream.setEntriesAdded(input.number());
            input.require(stream.entriesAdded() >= stream.length(), "a stream has more entries than were added");
        }
    }

    private void beginGroup(StreamValue stream) throws IOException {
        Bytes name = input.string();
        input.require(stream.group(name) == null, "a stream has a consumer group twice");
        StreamId lastDelivered = input.id();
        ConsumerGroup group = stream.createGroup(name, lastDelivered, ConsumerGroup.UNKNOWN);
        long entriesRead = type >= Format.STREAM_WITH_COUNTERS ? input.number() : group.entriesAddedUpTo(lastDelivered);
        group.moveTo(lastDelivered, entriesRead);
        steps.repeat(
                input.count(),
                () -> readPending(group),
                () -> steps.repeat(input.count(), () -> beginConsumer(group), () -> beginReleases(group)));
    }

    private void readPending(ConsumerGroup group) throws IOException {
        boolean isNew = group.addUnowned(rawId(), input.littleEndian(8), input.number());
        input.require(isNew, "a consumer group has a pending entry twice");
    }

    private void beginReleases(ConsumerGroup group) throws IOException {
        steps.repeat(
                releasedCount(),
                () -> input.require(
                        group.adopt(rawId(), null), "a released stream entry is not pending, or has a consumer"),
                () -> endGroup(group));
    }

    private void endGroup(ConsumerGroup group) throws IOException {
        long owned = group.consumers().stream()
                .mapToLong(consumer -> consumer.pending().size())
                .sum();
        input.require(
                owned + group.releasedCount() == group.pending().size(), "a pending stream entry has no consumer");
    }

    private int releasedCount() throws IOException {
        return type >= Format.STREAM_WITH_RELEASES ? input.count() : 0;
    }

    private void beginConsumer(ConsumerGroup group) throws IOException {
        Bytes name = input.string();
        input.require(group.consumer(name) == null, "a consumer group has a consumer twice");
        StreamConsumer consumer = group.createConsumer(name, input.littleEndian(8));
        consumer.setActiveTimeMillis(
                type >= Format.STREAM_WITH_ACTIVE_TIMES ? input.littleEndian(8) : consumer.seenTimeMillis());
        steps.repeat(
                input.count(),
                () -> input.require(
                        group.adopt(rawId(), consumer), "a consumer holds an entry that is not pending for it"));
    }

    /** Redis 8 gives every stream a history. One that has never been used or configured is not kept. */
    private void beginHistory(StreamValue stream) throws IOException {
        if (type < Format.STREAM_WITH_PRODUCERS) {
            return;
        }
        MessageHistory.Limits limits = limits(input);
        steps.repeat(
                input.count(),
                () -> {
                    Bytes producer = input.string();
                    steps.repeat(
                            input.count(),
                            () -> stream.openHistory(limits)
                                    .add(new MessageHistory.Message(producer, input.string(), input.id())));
                },
                () -> {
                    long added = input.number();
                    long duplicates = input.number();
                    if (added != 0 || stream.history() != null || !limits.equals(MessageHistory.Limits.DEFAULT)) {
                        stream.openHistory(limits).setCounters(added, duplicates);
                    }
                });
    }

    static MessageHistory.Limits limits(RdbInput input) throws IOException {
        int seconds = input.count();
        int messages = input.count();
        MessageHistory.Limits highest = MessageHistory.Limits.HIGHEST;
        input.require(
                seconds > 0 && seconds <= highest.seconds() && messages > 0 && messages <= highest.messages(),
                "a stream's IDMP limits are out of range");
        return new MessageHistory.Limits(seconds, messages);
    }

    private void skipProducers() throws IOException {
        if (type < Format.STREAM_WITH_PRODUCERS) {
            return;
        }
        input.skipNumbers(2);
        for (int producers = input.count(); producers > 0; producers--) {
            input.skipStrings(1);
            for (int messages = input.count(); messages > 0; messages--) {
                input.skipStrings(1);
                input.skipNumbers(2);
            }
        }
        input.skipNumbers(2);
    }

    private StreamId rawId() throws IOException {
        return new StreamId(input.bigEndian(8), input.bigEndian(8));
    }
}
