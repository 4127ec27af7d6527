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
    private long seenTimeMs;
    private long activeTimeMs = NEVER_ACTIVE;

    StreamConsumer(Bytes name, long seenTimeMs) {
        this.name = name;
        this.seenTimeMs = seenTimeMs;
    }

    public Bytes name() {
        return name;
    }

    /** When it last tried to read or claim. */
    public long seenTimeMs() {
        return seenTimeMs;
    }

    public void setSeenTimeMs(long timeMs) {
        seenTimeMs = timeMs;
    }

    /** When it last took an entry, or {@link #NEVER_ACTIVE}. */
    public long activeTimeMs() {
        return activeTimeMs;
    }

    public void setActiveTimeMs(long timeMs) {
        activeTimeMs = timeMs;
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
