package dev.lapse.simulation;

import dev.lapse.engine.memory.MemoryBudget;
import dev.lapse.host.Capacity;

/** How much memory a node has left. It does not depend on the data, so the model knows what has to be refused. */
final class Room implements Capacity {
    private static final long HEAP_BYTES = 1L << 30;

    enum Level {
        PLENTY,
        /** Without the reserve, so that scripts and transactions run behind a savepoint. */
        LITTLE,
        /** Only the headroom. A replica then resyncs in place. */
        NONE
    }

    Level level = Level.PLENTY;

    @Override
    public void limitProcessTo(long bytes) {}

    @Override
    public long heapBytes() {
        return HEAP_BYTES;
    }

    @Override
    public boolean fits(Usage held, Usage wanted) {
        boolean isReserve = wanted.pageBytes() >= MemoryBudget.RESERVE_BYTES;
        return level == Level.PLENTY || (!isReserve && (level == Level.LITTLE || wanted.heapBytes() < HEAP_BYTES / 9));
    }
}
