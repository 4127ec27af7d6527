package dev.lapse.cli.audit;

/** The memory of one key, which lies between two bounds. */
record Size(double leastBytes, double mostBytes) {
    /** Allocators round a block up by as much as a quarter. */
    private static final double ROUNDING = 1.25;

    /** Entries and slots in the tables of keys and of deadlines, and the headers of the object and its strings. */
    private static final int MAX_KEY_OVERHEAD = 150;

    /** The root of a collection. That of a stream or of a large sorted set is the largest. */
    private static final int MAX_COLLECTION_OVERHEAD = 1000;

    /** For an element that is not packed with others. A sorted set's costs most. */
    private static final int MAX_ELEMENT_OVERHEAD = 130;

    static Size of(double bytes) {
        return new Size(bytes, bytes);
    }

    /**
     * What a server needs to load a snapshot's record. That differs by server and version, but none makes do with less
     * than the bytes themselves.
     *
     * @param parts the elements and packed blocks of a collection, and 0 for a string
     */
    static Size ofRecord(long uncompressedBytes, long parts) {
        long overhead = MAX_KEY_OVERHEAD + (parts == 0 ? 0 : MAX_COLLECTION_OVERHEAD + parts * MAX_ELEMENT_OVERHEAD);
        return new Size((double) uncompressedBytes, ROUNDING * uncompressedBytes + overhead);
    }

    double middle() {
        return (leastBytes + mostBytes) / 2;
    }
}
