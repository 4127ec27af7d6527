package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One reader in a {@link ConsumerGroup}. */
public final class StreamConsumer {
    public static final long NEVER_ACTIVE = -1;

    private final Bytes name;
    private final NavigableMap<StreamId, PendingEntry> pending = new TreeMap<>();
    private long seenTimeMillis;
    private long activeTimeMillis = NEVER_ACTIVE;

    StreamConsumer(Bytes name, long seenTimeMillis) {
        this.name = name;
        this.seenTimeMillis = seenTimeMillis;
    }

    public Bytes name() {
        return name;
    }

    /** When it last tried to read or claim. */
    public long seenTimeMillis() {
        return seenTimeMillis;
    }

    public void setSeenTimeMillis(long timeMillis) {
        seenTimeMillis = timeMillis;
    }

    /** When it last took an entry, or {@link #NEVER_ACTIVE}. */
    public long activeTimeMillis() {
        return activeTimeMillis;
    }

    public void setActiveTimeMillis(long timeMillis) {
        activeTimeMillis = timeMillis;
    }

    /** A read-only view of its share of the group's pending entries. */
    public NavigableMap<StreamId, PendingEntry> pending() {
        return Collections.unmodifiableNavigableMap(pending);
    }

    void hold(PendingEntry entry) {
        pending.put(entry.id(), entry);
    }

    void release(StreamId id) {
        pending.remove(id);
    }
}
