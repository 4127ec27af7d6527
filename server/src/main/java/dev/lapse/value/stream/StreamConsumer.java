package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;

/** One reader in a {@link ConsumerGroup}. */
public final class StreamConsumer {
    public static final long NEVER_ACTIVE = -1;

    /** What stands for it in the group's pending entries. */
    final long number;

    final IdTree pendingIds;

    private final ConsumerGroup group;
    private final Bytes name;
    private long seenTimeMillis;
    private long activeTimeMillis = NEVER_ACTIVE;

    StreamConsumer(ConsumerGroup group, long number, Bytes name, IdTree pendingIds, long seenTimeMillis) {
        this.group = group;
        this.number = number;
        this.pendingIds = pendingIds;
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

    public PendingEntries pending() {
        return new PendingEntries(group, pendingIds, false);
    }
}
