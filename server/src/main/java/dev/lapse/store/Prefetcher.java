package dev.lapse.store;

import static dev.lapse.store.Arena.NONE;

import java.nio.ByteBuffer;

/**
 * Pulls what a batch of lookups will need into the cache: first their slots, then their records, then for writes the
 * records' neighbours in the deadline index. Each is a cache miss, and this lets those of the whole batch overlap.
 *
 * <p>Java has no prefetch instruction, so it reads. The processor looks only some 150 instructions ahead, so each step
 * first works out all its addresses, and then reads them in a loop that does nothing else.
 */
final class Prefetcher {
    private final Table table;
    private final Records records;
    private final Scratch keyScratch = new Scratch();
    private ByteBuffer[] buffers = {};
    private int[] offsets = {};
    private int wanted;

    /** Kept so that the compiler cannot drop the reads. */
    private int sum;

    Prefetcher(Table table, Records records) {
        this.table = table;
        this.records = records;
    }

    /** It turns the hashes into refs on the way. */
    void run(int[] hashes, int count, boolean toWrite) {
        reserve(2 * hashes.length);
        for (int i = 0; i < count; i++) {
            table.wantSlot(hashes[i], this);
        }
        read();
        int found = 0;
        for (int i = 0; i < count; i++) {
            int ref = table.candidate(hashes[i]);
            if (ref != NONE) {
                hashes[found++] = ref;
                records.wantRecord(ref, this);
            }
        }
        read();
        for (int i = 0; toWrite && i < found; i++) {
            records.wantNeighbours(hashes[i], this);
        }
        read();
    }

    /** For removals in deadline order: the records lie close together, and their slots anywhere. */
    void runAlong(int first, int count) {
        reserve(count);
        for (int ref = first; ref != NONE && wanted < count; ref = records.next(ref)) {
            table.wantSlot(keyScratch.key(records, ref).hashCode(), this);
        }
        read();
    }

    void want(ByteBuffer buffer, int offset) {
        buffers[wanted] = buffer;
        offsets[wanted++] = offset;
    }

    private void reserve(int reads) {
        if (offsets.length < reads) {
            offsets = new int[reads];
            buffers = new ByteBuffer[reads];
        }
    }

    private void read() {
        ByteBuffer[] from = buffers;
        int[] at = offsets;
        int count = wanted;
        int total = sum;
        for (int i = 0; i < count; i++) {
            total += from[i].get(at[i]);
        }
        sum = total;
        wanted = 0;
    }
}
