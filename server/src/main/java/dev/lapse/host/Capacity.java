package dev.lapse.host;

/** How much memory a server can really have, whatever {@code maxmemory} says. */
public interface Capacity {
    Capacity UNLIMITED = of(Long.MAX_VALUE / 4);

    /** Pages and heap together may hold this much. */
    static Capacity of(long bytes) {
        return new Capacity() {
            @Override
            public long heapBytes() {
                return bytes;
            }

            @Override
            public boolean fits(long pageBytes, long heapBytes, long wantedBytes) {
                return pageBytes + heapBytes + wantedBytes <= bytes;
            }
        };
    }

    /** The most that the server may ever hold on the heap. */
    long heapBytes();

    /** Whether a server that holds this much can take more, of either kind. It may be slow when memory is short. */
    boolean fits(long pageBytes, long heapBytes, long wantedBytes);
}
