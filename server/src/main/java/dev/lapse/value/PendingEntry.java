package dev.lapse.value;

/** A stream entry that a consumer has received and not acknowledged. The entry itself may since have been removed. */
public record PendingEntry(StreamId id, StreamConsumer owner, long deliveryTimeMillis, long deliveryCount) {
    public long idleMillis(long nowMillis) {
        return Math.max(0, nowMillis - deliveryTimeMillis);
    }
}
