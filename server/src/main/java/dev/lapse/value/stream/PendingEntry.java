package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A stream entry that was delivered and not acknowledged. The entry itself may since have been removed.
 *
 * @param owner null if it was released for anyone to claim. Its delivery time is then zero.
 */
public record PendingEntry(StreamId id, @Nullable StreamConsumer owner, long deliveryTimeMillis, long deliveryCount) {
    public long idleMillis(long nowMillis) {
        return Math.max(0, nowMillis - deliveryTimeMillis);
    }

    public boolean isClaimable(long minIdleMillis, long nowMillis) {
        return owner == null || idleMillis(nowMillis) >= minIdleMillis;
    }

    /** Empty if it has none. */
    public Bytes ownerName() {
        return owner == null ? Bytes.EMPTY : owner.name();
    }

    /** The count after one more delivery. The highest marks an entry as failed for good, and stays. */
    public long nextDeliveryCount() {
        return deliveryCount == Long.MAX_VALUE ? deliveryCount : deliveryCount + 1;
    }
}
