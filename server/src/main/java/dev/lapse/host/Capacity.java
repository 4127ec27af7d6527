package dev.lapse.host;

/** How much memory a server can really have, whatever {@code maxmemory} says. */
public interface Capacity {

    /** Bytes of pages, and bytes of objects and buffers. */
    record Usage(long pageBytes, long heapBytes) {

        public long bytes() {
            return pageBytes + heapBytes;
        }
    }

    /** Pages and heap together may hold this much. */
    static Capacity of(long bytes) {
        return new Capacity() {
            private long limit = bytes;

            @Override
            public void limitProcessTo(long processBytes) {
                limit = processBytes == 0 ? bytes : Math.min(bytes, processBytes);
            }

            @Override
            public long heapBytes() {
                return limit;
            }

            @Override
            public boolean fits(Usage held, Usage wanted) {
                return held.bytes() + wanted.bytes() <= limit;
            }
        };
    }

    /** Applies {@code maxmemory-process}. Zero leaves the limit to the machine. */
    void limitProcessTo(long bytes);

    /** The most that the server may ever hold on the heap. */
    long heapBytes();

    /** Whether a server that holds this much can take more. It is quick, and has no side effect. */
    boolean fits(Usage held, Usage wanted);

    /** Says that much data will soon come at once, so that {@link #fits} need not wait for anything then. */
    default void expectData() {}

    /** Has garbage collected if that could make more fit. Returns whether it did. */
    default boolean collectGarbage(Usage held) {
        return false;
    }

    /** Is called now and then, to give back a heap that deleted data has left empty. */
    default void giveBack(Usage held) {}
}
