package dev.lapse.host;

import java.util.concurrent.TimeUnit;

/**
 * What a server may take from the heap of a program that embeds it. Its pages are on that heap too.
 *
 * <p>The server's own account cannot see what else is there, and the JVM's figure for free heap counts garbage as used.
 * So when that figure is too low, a collection finds out. Collections take at most a tenth of the time.
 */
public final class GuestCapacity implements Capacity {
    private static final long MAX_SPARE_BYTES = 32 << 20;
    private static final long MIN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Runtime runtime = Runtime.getRuntime();
    private final long maxHeapBytes = runtime.maxMemory();
    private final Capacity share = Capacity.of(ProcessCapacity.usableHeapBytes(maxHeapBytes));

    /** What the last collection left for the server, its own memory included. It stands until the next may run. */
    private long availableBytes;

    private long nextCollectionNanos = System.nanoTime();

    @Override
    public void limitProcessTo(long bytes) {
        share.limitProcessTo(bytes);
    }

    @Override
    public long heapBytes() {
        return share.heapBytes();
    }

    @Override
    public boolean fits(Usage held, Usage wanted) {
        long needed = wanted.bytes() + Math.min(MAX_SPARE_BYTES, maxHeapBytes / 16);
        return share.fits(held, wanted)
                && (freeBytes() >= needed || (!mayCollect() && availableBytes - held.bytes() >= needed));
    }

    @Override
    public boolean collectGarbage(Usage held) {
        // With this much free, it is the server's own share that is used up.
        if (!mayCollect() || freeBytes() > heapBytes() - held.bytes() + MAX_SPARE_BYTES) {
            return false;
        }
        long startNanos = System.nanoTime();
        System.gc();
        availableBytes = freeBytes() + held.bytes();
        nextCollectionNanos = startNanos + Math.max(MIN_PAUSE_NANOS, 10 * (System.nanoTime() - startNanos));
        return true;
    }

    private boolean mayCollect() {
        return System.nanoTime() - nextCollectionNanos >= 0;
    }

    private long freeBytes() {
        return maxHeapBytes - runtime.totalMemory() + runtime.freeMemory();
    }
}
