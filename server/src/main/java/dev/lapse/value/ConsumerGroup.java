package dev.lapse.value;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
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

    private static final int GROUP_BYTES = 320;
    private static final int CONSUMER_BYTES = 256;

    private static final int TIME_COLUMN = IdTree.ID_COLUMNS;
    private static final int COUNT_COLUMN = TIME_COLUMN + 1;
    private static final int OWNER_COLUMN = COUNT_COLUMN + 1;
    private static final long NO_OWNER = -1;

    private final StreamValue stream;
    private final Bytes name;
    private final NavigableMap<Bytes, StreamConsumer> consumers = new TreeMap<>();
    private final Map<Long, StreamConsumer> consumersByNumber = new HashMap<>();
    private final IdTree pending;
    private long consumersCreated;
    private StreamId lastDeliveredId;
    private long entriesRead;
    private long heapBytes;

    ConsumerGroup(StreamValue stream, Bytes name, StreamId lastDeliveredId, long entriesRead) {
        this(stream, name, lastDeliveredId, entriesRead, new IdTree(stream.chunks, 3));
    }

    private ConsumerGroup(StreamValue stream, Bytes name, StreamId lastDeliveredId, long entriesRead, IdTree pending) {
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
        moveTo(id, countHoldsFrom(id) ? entriesRead + 1 : entriesAddedUpTo(id));
    }

    /** How many entries the group has yet to read, or null if that cannot be told without walking them. */
    public @Nullable Long lag() {
        if (stream.entriesAdded() == 0) {
            return 0L;
        }
        long read = countHoldsFrom(lastDeliveredId) ? entriesRead : entriesAddedUpTo(lastDeliveredId);
        return read == UNKNOWN ? null : stream.entriesAdded() - read;
    }

    private boolean countHoldsFrom(StreamId id) {
        return entriesRead != UNKNOWN && (!streamHasHoles() || id.isAfter(stream.maxDeletedId()));
    }

    private boolean streamHasHoles() {
        StreamId deleted = stream.maxDeletedId();
        return stream.length() > 0 && !deleted.equals(StreamId.MIN) && !deleted.isBefore(stream.firstId());
    }

    /** The stream's counters give this only at its two ends. */
    public long entriesAddedUpTo(StreamId id) {
        long added = stream.entriesAdded();
        if (added == 0 || id.equals(stream.lastId())) {
            return added;
        }
        if (stream.length() == 0) {
            return id.isBefore(stream.lastId()) ? added : UNKNOWN;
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
        int rank = pending.find(id);
        if (rank < 0) {
            pending.insert(id, deliveryTimeMillis, deliveryCount, owner.number);
        } else {
            disown(rank, id);
            pending.replace(rank, id, deliveryTimeMillis, deliveryCount, owner.number);
        }
        owner.pendingIds.insert(id);
        return new PendingEntry(id, owner, deliveryTimeMillis, deliveryCount);
    }

    /** For a snapshot, which lists the pending entries before their owners. Returns false if it is pending already. */
    public boolean addUnowned(StreamId id, long deliveryTimeMillis, long deliveryCount) {
        boolean isNew = pending.find(id) < 0;
        if (isNew) {
            pending.insert(id, deliveryTimeMillis, deliveryCount, NO_OWNER);
        }
        return isNew;
    }

    /** Gives an entry from {@link #addUnowned} its owner. Returns false if there is no such entry. */
    public boolean adopt(StreamId id, StreamConsumer owner) {
        int rank = pending.find(id);
        RowTree.Row row = rank < 0 ? null : pending.rows().row(rank);
        if (row == null || row.get(OWNER_COLUMN) != NO_OWNER) {
            return false;
        }
        pending.replace(rank, id, row.get(TIME_COLUMN), row.get(COUNT_COLUMN), owner.number);
        owner.pendingIds.insert(id);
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
        StreamConsumer owner = requireNonNull(consumersByNumber.get(row.get(OWNER_COLUMN)));
        return new PendingEntry(IdTree.idOf(row), owner, row.get(TIME_COLUMN), row.get(COUNT_COLUMN));
    }

    long heapBytes() {
        return heapBytes;
    }

    /** Gives back its chunks, which are among the stream's. */
    void free() {
        consumers.values().forEach(consumer -> consumer.pendingIds.rows().clear());
        pending.rows().clear();
    }

    /** The same group, for a copy of its stream. */
    ConsumerGroup copyIn(StreamValue copied) {
        ConsumerGroup copy =
                new ConsumerGroup(copied, name, lastDeliveredId, entriesRead, pending.copyIn(copied.chunks));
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
        StreamConsumer owner = consumersByNumber.get(pending.rows().row(rank).get(OWNER_COLUMN));
        if (owner != null) {
            owner.pendingIds.rows().remove(owner.pendingIds.countBefore(id));
        }
    }

    private void grow(long bytes) {
        heapBytes += bytes;
        stream.groupGrew(bytes);
    }
}
