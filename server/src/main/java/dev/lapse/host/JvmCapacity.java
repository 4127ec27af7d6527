package dev.lapse.host;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the JVM's limits and the container or machine leave for a server. It relies on no particular collector.
 *
 * <p>The server's own account is held against the limits first. That cannot see what else is on the heap, which matters
 * most when it is embedded, and the JVM's figure for free heap counts garbage as used. So when that figure is low, an
 * allocation that is made and dropped at once finds out whether the room is there.
 */
public final class JvmCapacity implements Capacity {
    private static final long MIB = 1 << 20;

    /** The rest is the collector's room to work. */
    private static final int HEAP_PERCENT = 70;

    /** Collectors grow the heap until 40% of it is free. */
    private static final int MIN_LIVE_PERCENT = 60;

    /** What the classes of an idle server keep on the heap, and what its JVM needs outside it. */
    private static final long IDLE_HEAP_BYTES = 8 * MIB;

    private static final long JVM_BYTES = 96 * MIB;

    /** Asking for the limits loads many classes, so it begins when the server holds a little and is awaited later. */
    private static final long ASK_FROM_BYTES = 4 * MIB;

    private static final long AWAIT_FROM_BYTES = 16 * MIB;
    private static final long MAX_SPARE_BYTES = 32 * MIB;

    /** Some collectors give the heap back over this many collections. */
    private static final int SHRINKING_STEPS = 4;

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Limits(long processBytes, long directBytes) {}

    private final Runtime runtime = Runtime.getRuntime();
    private final long maxHeapBytes = runtime.maxMemory();
    private final boolean pagesOnHeap;
    private @Nullable CompletableFuture<Limits> limits;
    private long refusedBytes = Long.MAX_VALUE;
    private long refusedNanos;
    private long nextShrinkNanos = System.nanoTime();

    /** With its pages on the heap a server is a guest, and the size of the process is its host's affair. */
    public JvmCapacity(boolean pagesOnHeap) {
        this.pagesOnHeap = pagesOnHeap;
    }

    @Override
    public long heapBytes() {
        return maxHeapBytes / 100 * HEAP_PERCENT - IDLE_HEAP_BYTES;
    }

    @Override
    public boolean fits(long pageBytes, long heapBytes, long wantedBytes) {
        long onHeap = heapBytes + wantedBytes + (pagesOnHeap ? pageBytes : 0);
        return onHeap <= heapBytes()
                && (pagesOnHeap || fitsProcess(pageBytes, heapBytes, wantedBytes))
                && isFree(wantedBytes + Math.min(MAX_SPARE_BYTES, maxHeapBytes / 16));
    }

    private boolean fitsProcess(long pageBytes, long heapBytes, long wantedBytes) {
        long all = pageBytes + heapBytes + wantedBytes;
        if (limits == null && all >= ASK_FROM_BYTES) {
            limits = CompletableFuture.supplyAsync(this::askForLimits);
        }
        if (limits == null || (all < AWAIT_FROM_BYTES && !limits.isDone())) {
            return true;
        }
        Limits known = limits.join();
        long leftForHeap = known.processBytes - JVM_BYTES - pageBytes;
        long liveBytes = IDLE_HEAP_BYTES + heapBytes;
        long heapNeeded = Math.min(maxHeapBytes, (liveBytes + wantedBytes) / MIN_LIVE_PERCENT * 100);
        if (heapNeeded > leftForHeap - known.processBytes / 16 || pageBytes + wantedBytes > known.directBytes) {
            return false;
        }
        if (runtime.totalMemory() + wantedBytes > leftForHeap) {
            shrinkHeapTo(4 * liveBytes);
        }
        return runtime.totalMemory() + wantedBytes <= leftForHeap;
    }

    /** Only full collections give back a heap that deleted values have left empty. They may take a tenth of the time. */
    private void shrinkHeapTo(long bytes) {
        long startNanos = System.nanoTime();
        if (startNanos - nextShrinkNanos > 0) {
            for (int step = 0; step < SHRINKING_STEPS && runtime.totalMemory() > bytes; step++) {
                System.gc();
            }
            nextShrinkNanos = startNanos + 10 * (System.nanoTime() - startNanos);
        }
    }

    private boolean isFree(long bytes) {
        if (maxHeapBytes - runtime.totalMemory() + runtime.freeMemory() >= bytes) {
            return true;
        }
        if (bytes >= refusedBytes && System.nanoTime() - refusedNanos < RETRY_NANOS) {
            return false;
        }
        byte[][] probe = {};
        try {
            // In pieces, since a collector that has the room may not have it in one stretch.
            probe = new byte[(int) (bytes >> 16) + 1][1 << 16];
            return true;
        } catch (OutOfMemoryError full) {
            refusedBytes = bytes;
            refusedNanos = System.nanoTime();
            return false;
        } finally {
            Reference.reachabilityFence(probe);
        }
    }

    private Limits askForLimits() {
        long processBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        VMOption maxRam = flags.getVMOption("MaxRAM");
        if (maxRam.getOrigin() != VMOption.Origin.DEFAULT) {
            processBytes = Math.min(processBytes, Long.parseLong(maxRam.getValue()));
        }
        long directBytes =
                Long.parseLong(flags.getVMOption("MaxDirectMemorySize").getValue());
        // The sockets' buffers come out of the same allowance.
        return new Limits(processBytes, (directBytes == 0 ? maxHeapBytes : directBytes) / 8 * 7);
    }
}
