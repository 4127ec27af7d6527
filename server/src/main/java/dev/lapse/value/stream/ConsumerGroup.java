package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.value.layout.RowTree;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Readers that share a stream: how far they have read, and which entries each has yet to acknowledge. */
public final class ConsumerGroup {
    /** A count of entries that deletions have made impossible to tell. */
    public static final long UNKNOWN = -1;

    private static final int GROUP_BYTES = 368;
    private static final int CONSUMER_BYTES = 256;

    private static final int TIME_COLUMN = IdTree.ID_COLUMNS;
    private static final int COUNT_COLUMN = TIME_COLUMN + 1;
    private static final int OWNER_COLUMN = COUNT_COLUMN + 1;
    private static final int SERIAL_COLUMN = OWNER_COLUMN + 1;
    private static final long NO_OWNER = -1;
    /** In place of an owner, while a snapshot has yet to say whose it is. */
    private static final long UNSETTLED = -2;
    /** In place of a time, so that released entries come first. */
    private static final long RELEASED = Long.MIN_VALUE;

    private final StreamValue stream;
    private final Bytes name;
    private final NavigableMap<Bytes, StreamConsumer> consumers = new TreeMap<>();
    private final Map<Long, StreamConsumer> consumersByNumber = new HashMap<>();
    private final IdTree pending;
    /** The pending entries, longest idle first: the time, a serial number for ties, and the id. */
    private final RowTree queue;

    private long serials;
    private long consumersCreated;
    private StreamId lastDeliveredId;
    private long entriesRead;
    private long heapBytes;

    ConsumerGroup(StreamValue stream, Bytes name, StreamId lastDeliveredId, long entriesRead) {
        this(stream, name, lastDeliveredId, entriesRead, new IdTree(stream.chunks, 4), new RowTree(stream.chunks, 4));
    }

    private ConsumerGroup(
            StreamValue stream, Bytes name, StreamId lastDeliveredId, long entriesRead, IdTree pending, RowTree queue) {
        this.queue = queue;
        this.stream = stream;
        this.name = name;
        this.lastDeliveredId = lastDeliveredId;
        this.entriesRead = entriesRead;
        this.pending = pending;
        this.heapBytes = GROUP_BYTES + (long) name.length();
    }

    public Bytes name() {
        return name;
    }

    public StreamId lastDeliveredId() {
        return lastDeliveredId;
    }

    /** How many of the entries ever added the group has passed, or {@link #UNKNOWN}. */
    public long entriesRead() {
        return entriesRead;
    }

    public void moveTo(StreamId lastDeliveredId, long entriesRead) {
        this.lastDeliveredId = lastDeliveredId;
        this.entriesRead = entriesRead;
    }

    /** Moves on to the stream's next entry. */
    public void advanceTo(StreamId id) {
        boolean skipsNothing = countHolds() && !lastDeliveredId.isBefore(stream.firstId());
        moveTo(id, skipsNothing ? entriesRead + 1 : entriesAddedUpTo(id));
    }

    /** How many entries the group has yet to read, or null if that cannot be told without walking them. */
    public @Nullable Long lag() {
        if (stream.length() == 0 || (lastDeliveredId.isBefore(stream.firstId()) && !streamHasHoles())) {
            return stream.length();
        }
        long read = countHolds() ? entriesRead : entriesAddedUpTo(lastDeliveredId);
        return read == UNKNOWN ? null : stream.entriesAdded() - read;
    }

    /** Whether the count is known, and nothing has been deleted from the group's position on. */
    private boolean countHolds() {
        StreamId deleted = stream.maxDeletedId();
        return entriesRead != UNKNOWN && (deleted.equals(StreamId.MIN) || deleted.isBefore(lastDeliveredId));
    }

    private boolean streamHasHoles() {
        StreamId deleted = stream.maxDeletedId();
        return stream.length() > 0 && !deleted.equals(StreamId.MIN) && !deleted.isBefore(stream.firstId());
    }

    /** The stream's counters give this only at its two ends. */
    public long entriesAddedUpTo(StreamId id) {
        long added = stream.entriesAdded();
        if (added == 0 || (stream.length() == 0 && !id.isAfter(stream.lastId()))) {
            return added;
        }
        if (stream.length() == 0 || (!id.equals(StreamId.MIN) && id.isBefore(stream.maxDeletedId()))) {
            return UNKNOWN;
        }
        if (id.equals(stream.lastId())) {
            return added;
        }
        StreamId first = stream.firstId();
        if (id.isAfter(first) || streamHasHoles()) {
            return UNKNOWN;
        }
        return added - stream.length() + (id.equals(first) ? 1 : 0);
    }

    /** The consumers in the order of their names. */
    public Collection<StreamConsumer> consumers() {
        return Collections.unmodifiableCollection(consumers.values());
    }

    public @Nullable StreamConsumer consumer(Bytes name) {
        return consumers.get(name);
    }

    /** Adds a consumer under a name that is not in use. */
    public StreamConsumer createConsumer(Bytes name, long seenTimeMillis) {
        if (consumers.containsKey(name)) {
            throw new IllegalArgumentException("consumer " + name.quoted() + " exists");
        }
        grow(CONSUMER_BYTES + (long) name.length());
        return enlist(new StreamConsumer(
                this, consumersCreated++, name.copy(), new IdTree(stream.chunks, 0), seenTimeMillis));
    }

    /** Removes a consumer, and with it the entries that were pending for it. */
    public void removeConsumer(StreamConsumer consumer) {
        while (consumer.pendingIds.size() > 0) {
            acknowledge(consumer.pending().idAt(0));
        }
        consumers.remove(consumer.name());
        consumersByNumber.remove(consumer.number);
        grow(-(CONSUMER_BYTES + (long) consumer.name().length()));
    }

    /** The entries that were delivered and not acknowledged. */
    public PendingEntries pending() {
        return new PendingEntries(this, pending, true);
    }

    public @Nullable PendingEntry pending(StreamId id) {
        int rank = pending.find(id);
        return rank < 0 ? null : entryOf(pending.rows().row(rank));
    }

    /** The first id that the group has yet to acknowledge, whether or not it has been delivered. */
    public StreamId firstUnacknowledgedId() {
        StreamId unread = lastDeliveredId.equals(StreamId.MAX) ? StreamId.MAX : lastDeliveredId.next();
        return pending.size() > 0 && pending().idAt(0).isBefore(unread)
                ? pending().idAt(0)
                : unread;
    }

    /** Makes the entry pending for this consumer, and for no other. */
    public PendingEntry assign(StreamId id, StreamConsumer owner, long deliveryTimeMillis, long deliveryCount) {
        put(id, owner.number, deliveryTimeMillis, deliveryCount);
        owner.pendingIds.insert(id);
        return new PendingEntry(id, owner, deliveryTimeMillis, deliveryCount);
    }

    /** Makes the entry pending for no one. It is claimed after those released before it, and ahead of all others. */
    public void release(StreamId id, long deliveryCount) {
        put(id, NO_OWNER, 0, deliveryCount);
    }

    /** They have the first ranks of {@link #longestIdle}. */
    public int releasedCount() {
        return queue.countBefore(RELEASED, serial -> true);
    }

    /** How many pending entries were released, or last delivered no later than this. */
    public int countIdleSince(long timeMillis) {
        return queue.countBefore(timeMillis, serial -> true);
    }

    /** The pending entry with this rank, in the order in which they are to be claimed. */
    public StreamId longestIdle(int rank) {
        RowTree.Row row = queue.row(rank);
        return new StreamId(row.get(2), row.get(3));
    }

    private void put(StreamId id, long owner, long timeMillis, long deliveryCount) {
        int rank = pending.find(id);
        if (rank < 0) {
            pending.insert(id, timeMillis, deliveryCount, owner, serials);
        } else {
            disown(rank, id);
            pending.replace(rank, id, timeMillis, deliveryCount, owner, serials);
        }
        queue.insert(serial -> true, queueKey(owner, timeMillis), serials++, id.ms(), id.sequence());
    }

    private static long queueKey(long owner, long timeMillis) {
        return owner == NO_OWNER ? RELEASED : Math.max(0, timeMillis);
    }

    /** For a snapshot, which lists the pending entries before their owners. Returns false if it is pending already. */
    public boolean addUnowned(StreamId id, long deliveryTimeMillis, long deliveryCount) {
        boolean isNew = pending.find(id) < 0;
        if (isNew) {
            put(id, UNSETTLED, deliveryTimeMillis, deliveryCount);
        }
        return isNew;
    }

    /** Gives an entry from {@link #addUnowned} its owner, or with null releases it. False if there is no such entry. */
    public boolean adopt(StreamId id, @Nullable StreamConsumer owner) {
        int rank = pending.find(id);
        RowTree.Row row = rank < 0 ? null : pending.rows().row(rank);
        if (row == null || row.get(OWNER_COLUMN) != UNSETTLED) {
            return false;
        }
        if (owner == null) {
            release(id, row.get(COUNT_COLUMN));
        } else {
            pending.replace(
                    rank, id, row.get(TIME_COLUMN), row.get(COUNT_COLUMN), owner.number, row.get(SERIAL_COLUMN));
            owner.pendingIds.insert(id);
        }
        return true;
    }

    /** Returns whether the entry was pending. */
    public boolean acknowledge(StreamId id) {
        int rank = pending.find(id);
        if (rank >= 0) {
            disown(rank, id);
            pending.rows().remove(rank);
        }
        return rank >= 0;
    }

    PendingEntry entryOf(RowTree.Row row) {
        StreamConsumer owner = consumersByNumber.get(row.get(OWNER_COLUMN));
        return new PendingEntry(IdTree.idOf(row), owner, row.get(TIME_COLUMN), row.get(COUNT_COLUMN));
    }

    long heapBytes() {
        return heapBytes;
    }

    /** Gives back its chunks, which are among the stream's. */
    void free() {
        consumers.values().forEach(consumer -> consumer.pendingIds.rows().clear());
        pending.rows().clear();
        queue.clear();
    }

    /** The same group, for a copy of its stream. */
    ConsumerGroup copyIn(StreamValue copied) {
        ConsumerGroup copy = new ConsumerGroup(
                copied, name, lastDeliveredId, entriesRead, pending.copyIn(copied.chunks), queue.copyIn(copied.chunks));
        copy.serials = serials;
        copy.consumersCreated = consumersCreated;
        copy.heapBytes = heapBytes;
        for (StreamConsumer consumer : consumers.values()) {
            IdTree ids = consumer.pendingIds.copyIn(copied.chunks);
            copy.enlist(new StreamConsumer(copy, consumer.number, consumer.name(), ids, consumer.seenTimeMillis()))
                    .setActiveTimeMillis(consumer.activeTimeMillis());
        }
        return copy;
    }

    private StreamConsumer enlist(StreamConsumer consumer) {
        consumers.put(consumer.name(), consumer);
        consumersByNumber.put(consumer.number, consumer);
        return consumer;
    }

    private void disown(int rank, StreamId id) {
        RowTree.Row row = pending.rows().row(rank);
        StreamConsumer owner = consumersByNumber.get(row.get(OWNER_COLUMN));
        long serial = row.get(SERIAL_COLUMN);
        queue.remove(queue.countBefore(queueKey(row.get(OWNER_COLUMN), row.get(TIME_COLUMN)), other -> other < serial));
        if (owner != null) {
            owner.pendingIds.rows().remove(owner.pendingIds.countBefore(id));
        }
    }

    private void grow(long bytes) {
        heapBytes += bytes;
        stream.groupGrew(bytes);
    }
}
