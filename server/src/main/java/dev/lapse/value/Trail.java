package dev.lapse.value;

/** The positions in a chunk that changes only at its right end, so that a pop there need not walk it again. */
final class Trail {
    static final int BYTES = 40 + PackedList.MAX_ENTRIES * Integer.BYTES;

    private final int[] positions = new int[PackedList.MAX_ENTRIES];
    private int known;

    /** The position of the last element, which the caller goes on to remove. */
    int lastPosition(PackedList chunk) {
        for (; known < chunk.size(); known++) {
            positions[known] = known == 0 ? PackedList.FIRST : chunk.next(positions[known - 1]);
        }
        known = chunk.size();
        return positions[known - 1];
    }

    void forget() {
        known = 0;
    }
}
