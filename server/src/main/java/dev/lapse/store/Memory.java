package dev.lapse.store;

/** The account of all that a server's data holds: the pages of records, the chunks of large values, and some heap. */
public final class Memory {
    /** A ref has 20 bits for its page. The numbers that are left over are for commands that have already begun. */
    private static final int MAX_PAGES = 1_000_000;

    final Pages pages;

    private final ChunkPool chunks;
    private long indexBytes;
    private long valueBytes;
    private long flushedBytes;

    public Memory(PageSource source) {
        pages = new Pages(source);
        chunks = new ChunkPool(new Pages(source));
    }

    public ChunkPool chunks() {
        return chunks;
    }

    /** What keys, values and indexes occupy. Removing a key lowers it at once, though its memory may be freed later. */
    public long usedBytes() {
        return pages.usedBytes() + indexBytes + valueBytes - flushedBytes;
    }

    public long pageBytes() {
        return pages.bytes() + chunks.pages.bytes();
    }

    /** The free slots within the pages. */
    public long slackBytes() {
        return pages.slackBytes() + chunks.pages.slackBytes();
    }

    /** The directories of large values, and the deadline index. */
    public long heapBytes() {
        return indexBytes + valueBytes - chunks.storedBytes();
    }

    /** What is no longer, or not yet, part of the data: kept for a snapshot, waiting to be freed, or being built. */
    public long transientBytes() {
        return chunks.pages.usedBytes() - chunks.storedBytes() + flushedBytes;
    }

    public boolean hasRunOutOfPages() {
        return pages.count() + chunks.pages.count() > MAX_PAGES;
    }

    void addIndexBytes(long bytes) {
        indexBytes += bytes;
    }

    void addValueBytes(long bytes) {
        valueBytes += bytes;
    }

    void addFlushedBytes(long bytes) {
        flushedBytes += bytes;
    }
}
