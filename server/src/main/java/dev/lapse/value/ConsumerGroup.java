package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Collection;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Readers that share a stream: how far they have read, and which entries each has yet to acknowledge. */
public final class ConsumerGroup {
    /** A count of entries that deletions have made impossible to tell. */
    public static final long UNKNOWN = -1;

    private static final int GROUP_BYTES = 256;
    private static final int CONSUMER_BYTES = 176;

    /** The pending entry, its id, and its nodes in the group's tree and the consumer's. */
    private static final int PENDING_BYTES = 152;

    private final StreamValue stream;
    private final Bytes name;
    private final NavigableMap<Bytes, StreamConsumer> consumers = new TreeMap<>();
    private final NavigableMap<StreamId, PendingEntry> pending = new TreeMap<>();
    private StreamId lastDeliveredId;
    private long entriesRead;
    private long memoryBytes;

    ConsumerGroup(StreamValue stream, Bytes name, StreamId lastDeliveredId, long entriesRead) {
        this.stream = stream;
        this.name = name;
        this.lastDeliveredId = lastDeliveredId;
        this.entriesRead = entriesRead;
        this.memoryBytes = GROUP_BYTES + (long) name.length();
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
        StreamConsumer consumer = new StreamConsumer(name.copy(), seenTimeMillis);
        if (consumers.putIfAbsent(consumer.name(), consumer) != null) {
            throw new IllegalArgumentException("consumer " + name.quoted() + " exists");
        }
        grow(CONSUMER_BYTES + (long) name.length());
        return consumer;
    }

    /** Removes a consumer, and with it the entries that were pending for it. */
    public void removeConsumer(StreamConsumer consumer) {
        consumers.remove(consumer.name());
        consumer.pending().keySet().forEach(pending::remove);
        grow(-(CONSUMER_BYTES
                + consumer.name().length()
                + (long) PENDING_BYTES * consumer.pending().size()));
    }

    /** A read-only view of the entries that were delivered and not acknowledged. */
    public NavigableMap<StreamId, PendingEntry> pending() {
        return Collections.unmodifiableNavigableMap(pending);
    }

    /** Makes the entry pending for this consumer, and for no other. */
    public PendingEntry assign(StreamId id, StreamConsumer owner, long deliveryTimeMillis, long deliveryCount) {
        PendingEntry entry = new PendingEntry(id, owner, deliveryTimeMillis, deliveryCount);
        PendingEntry replaced = pending.put(id, entry);
        if (replaced == null) {
            grow(PENDING_BYTES);
        } else {
            replaced.owner().release(id);
        }
        owner.hold(entry);
        return entry;
    }

    /** Returns whether the entry was pending. */
    public boolean acknowledge(StreamId id) {
        PendingEntry entry = pending.remove(id);
        if (entry != null) {
            entry.owner().release(id);
            grow(-PENDING_BYTES);
        }
        return entry != null;
    }

    long memoryBytes() {
        return memoryBytes;
    }

    private void grow(long bytes) {
        memoryBytes += bytes;
        stream.groupGrew(bytes);
    }

    void copyTo(StreamValue target) {
        ConsumerGroup copy = target.createGroup(name, lastDeliveredId, entriesRead);
        for (StreamConsumer consumer : consumers.values()) {
            StreamConsumer owner = copy.createConsumer(consumer.name(), consumer.seenTimeMillis());
            owner.setActiveTimeMillis(consumer.activeTimeMillis());
            for (PendingEntry entry : consumer.pending().values()) {
                copy.assign(entry.id(), owner, entry.deliveryTimeMillis(), entry.deliveryCount());
            }
        }
    }
}
