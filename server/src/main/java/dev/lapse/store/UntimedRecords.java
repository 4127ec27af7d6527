package dev.lapse.store;

import java.util.Arrays;

/** Counts the records without a deadline in each page, so that one can be found among millions that have one. */
final class UntimedRecords {
    private final Records records;
    private final Arena arena;
    private int[] byPage = {};

    UntimedRecords(Arena arena, Records records) {
        this.arena = arena;
        this.records = records;
    }

    void count(int ref, int sign) {
        int page = Arena.pageOf(ref);
        if (page >= byPage.length) {
            byPage = Arrays.copyOf(byPage, 2 * page);
        }
        byPage[page] += sign;
    }

    /** The one that so many of them come before in memory. */
    int at(long rank) {
        int page = 0;
        long left = rank;
        while (left >= byPage[page]) {
            left -= byPage[page++];
        }
        for (int ref = arena.firstRecordOf(page); ; ref = arena.nextRecord(ref)) {
            if ((records.flags(ref) & Records.TIMED) == 0 && left-- == 0) {
                return ref;
            }
        }
    }
}
