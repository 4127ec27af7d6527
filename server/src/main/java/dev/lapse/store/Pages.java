package dev.lapse.store;

import java.nio.ByteOrder;

/** Takes pages from a {@link PageSource} and gives them back, and counts what they hold. */
final class Pages {
    private final PageSource source;
    private long bytes;
    private long slackBytes;
    private int count;

    Pages(PageSource source) {
        this.source = source;
    }

    long bytes() {
        return bytes;
    }

    /** The free slots within the pages. */
    long slackBytes() {
        return slackBytes;
    }

    long usedBytes() {
        return bytes - slackBytes;
    }

    int count() {
        return count;
    }

    PageSource.Block allocate(int size) {
        PageSource.Block block = source.allocate(size);
        block.bytes().order(ByteOrder.LITTLE_ENDIAN);
        bytes += size;
        count++;
        return block;
    }

    void release(PageSource.Block block) {
        bytes -= block.bytes().capacity();
        count--;
        block.release().run();
    }

    void prefetch(long[] addresses, int wanted) {
        source.prefetch(addresses, wanted);
    }

    void addSlack(long change) {
        slackBytes += change;
    }
}
