package dev.lapse.value;

/** A stream entry that a consumer has received and not acknowledged. The entry itself may since have been removed. */
public record PendingEntry(StreamId id, StreamConsumer owner, long deliveryTimeMs, long deliveryCount) {
    public long idleMs(long nowMs) {
        return Math.max(0, nowMs - deliveryTimeMs);
    }
}
