package dev.lapse.store;

import static dev.lapse.store.Arena.NONE;

/**
 * Pulls what a batch of lookups will need into the cache: first their slots, then their records, then for removals the
 * records' neighbours in the deadline index. Each is a cache miss, and this lets those of the whole batch overlap: a step
 * first works out all its addresses, and then has them read in a loop that does nothing else.
 */
final class Prefetcher {
    private final Pages pages;
    private final Table table;
    private final Records records;
    private final Scratch keyScratch = new Scratch();
    private long[] addresses = {};
    private int wanted;

    Prefetcher(Pages pages, Table table, Records records) {
        this.pages = pages;
        this.table = table;
        this.records = records;
    }

    /** It turns the hashes into refs on the way. */
    void run(int[] hashes, int count, boolean toRemove) {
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
        if (toRemove) {
            runNeighbours(hashes, found);
        }
    }

    /** For records that are about to leave their lists in the deadline index. */
    void runNeighbours(int[] refs, int count) {
        reserve(2 * refs.length);
        for (int i = 0; i < count; i++) {
            records.wantNeighbours(refs[i], this);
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

    void want(long address) {
        addresses[wanted++] = address;
    }

    private void reserve(int reads) {
        if (addresses.length < reads) {
            addresses = new long[reads];
        }
        wanted = 0;
    }

    private void read() {
        pages.prefetch(addresses, wanted);
        wanted = 0;
    }
}
