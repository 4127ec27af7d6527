package dev.lapse.store;

import dev.lapse.store.PageSource.Block;
import java.nio.ByteOrder;

/** The source of a server's pages, and the account of what its stores hold. */
public final class Memory {
    private final PageSource source;
    private long pageBytes;
    private long slackBytes;
    private long heapBytes;

    public Memory(PageSource source) {
        this.source = source;
    }

    /** What data and indexes occupy. Free slots are left out, so that removing a key always lowers it. */
    public long usedBytes() {
        return pageBytes - slackBytes + heapBytes;
    }

    public long pageBytes() {
        return pageBytes;
    }

    /** The free slots within the pages. */
    public long slackBytes() {
        return slackBytes;
    }

    /** The large values and the deadline index. */
    public long heapBytes() {
        return heapBytes;
    }

    Block allocate(int size) {
        Block block = source.allocate(size);
        block.bytes().order(ByteOrder.LITTLE_ENDIAN);
        pageBytes += size;
        return block;
    }

    void release(Block block) {
        pageBytes -= block.bytes().capacity();
        block.release().run();
    }

    void prefetch(long[] addresses, int count) {
        source.prefetch(addresses, count);
    }

    void addSlack(long bytes) {
        slackBytes += bytes;
    }

    void addHeap(long bytes) {
        heapBytes += bytes;
    }
}
