package dev.lapse.host;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the container or machine, and the JVM's own limits, leave for a server that has the process to itself. */
public final class ProcessCapacity implements Capacity {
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

    /** A smaller surplus of heap is not worth a pause. */
    private static final long NOTABLE_BYTES = 16 * MIB;

    /** Some collectors give the heap back over this many collections. */
    private static final int SHRINKING_STEPS = 4;

    record Limits(long processBytes, long directBytes) {
        /** The function gives the value of a JVM flag, and throws for one that this JVM does not have. */
        static Limits of(long machineBytes, long maxHeapBytes, Function<String, VMOption> flags) {
            long maxRam = valueIfSet("MaxRAM", flags);
            long direct = valueIfSet("MaxDirectMemorySize", flags);
            // The sockets' buffers come out of the same allowance.
            return new Limits(
                    maxRam == 0 ? machineBytes : Math.min(machineBytes, maxRam),
                    (direct == 0 ? maxHeapBytes : direct) / 8 * 7);
        }

        private static long valueIfSet(String name, Function<String, VMOption> flags) {
            try {
                VMOption flag = flags.apply(name);
                return flag.getOrigin() == VMOption.Origin.DEFAULT ? 0 : Long.parseLong(flag.getValue());
            } catch (IllegalArgumentException noSuchFlag) {
                return 0;
            }
        }
    }

    private final Runtime runtime = Runtime.getRuntime();
    private final long maxHeapBytes = runtime.maxMemory();
    private @Nullable CompletableFuture<Limits> limits;
    private long settingBytes = Long.MAX_VALUE;

    /** The most that the server has held on the heap since that was last shrunk. */
    private long peakHeapBytes;

    private long nextShrinkNanos = System.nanoTime();

    static long usableHeapBytes(long maxHeapBytes) {
        return maxHeapBytes / 100 * HEAP_PERCENT - IDLE_HEAP_BYTES;
    }

    @Override
    public void limitProcessTo(long bytes) {
        if (bytes != 0 && bytes < 2 * JVM_BYTES) {
            throw new IllegalArgumentException(
                    "must be at least " + 2 * JVM_BYTES / MIB + "mb, since the JVM takes half of that");
        }
        settingBytes = bytes == 0 ? Long.MAX_VALUE : bytes;
    }

    @Override
    public long heapBytes() {
        return usableHeapBytes(Math.min(maxHeapBytes, settingBytes / 4 * 3));
    }

    @Override
    public boolean fits(Usage held, Usage wanted) {
        peakHeapBytes = Math.max(peakHeapBytes, held.heapBytes());
        long pageBytes = held.pageBytes() + wanted.pageBytes();
        long heapBytes = held.heapBytes() + wanted.heapBytes();
        if (heapBytes > heapBytes()) {
            return false;
        }
        // What is wanted on the heap is mostly headroom, which the heap's own limit covers while the rest is small.
        Limits known = limitsFor(pageBytes + held.heapBytes());
        if (known == null) {
            return true;
        }
        long processBytes = Math.min(known.processBytes, settingBytes);
        long leftForHeap = processBytes - JVM_BYTES - pageBytes;
        long heapNeeded = Math.min(maxHeapBytes, (IDLE_HEAP_BYTES + heapBytes) / MIN_LIVE_PERCENT * 100);
        // Unsent replies count as heap, and lie in direct buffers.
        return pageBytes + heapBytes <= known.directBytes
                && heapNeeded <= leftForHeap - processBytes / 16
                && runtime.totalMemory() + wanted.heapBytes() <= leftForHeap;
    }

    @Override
    public void expectData() {
        limitsFor(ASK_FROM_BYTES);
    }

    /** Only full collections give back a heap that is mostly empty. They may take a tenth of the time. */
    @Override
    public boolean collectGarbage(Usage held) {
        long enough = 2 * (IDLE_HEAP_BYTES + held.heapBytes()) + NOTABLE_BYTES;
        long before = runtime.totalMemory();
        if (before <= enough || System.nanoTime() - nextShrinkNanos < 0) {
            return false;
        }
        long startNanos = System.nanoTime();
        for (int step = 0; step < SHRINKING_STEPS && runtime.totalMemory() > enough; step++) {
            System.gc();
        }
        peakHeapBytes = held.heapBytes();
        nextShrinkNanos = startNanos + (runtime.totalMemory() < before ? 10 : 100) * (System.nanoTime() - startNanos);
        return true;
    }

    @Override
    public void giveBack(Usage held) {
        if (peakHeapBytes > 4 * held.heapBytes() + NOTABLE_BYTES) {
            collectGarbage(held);
        }
    }

    private @Nullable Limits limitsFor(long bytes) {
        if (limits == null && bytes >= ASK_FROM_BYTES) {
            limits = CompletableFuture.supplyAsync(() -> Limits.of(
                    ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                            .getTotalMemorySize(),
                    maxHeapBytes,
                    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)::getVMOption));
        }
        return limits == null || (bytes < AWAIT_FROM_BYTES && !limits.isDone()) ? null : limits.join();
    }
}
