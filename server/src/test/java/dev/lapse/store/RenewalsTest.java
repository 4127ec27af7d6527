package dev.lapse.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What running out of memory leaves of the index. */
class RenewalsTest implements PageSource, DeadlineIndex.Measures {
    private static final int KEYS = 300;

    private final Memory memory = new Memory(this);
    private final Arena arena = new Arena(memory);
    private final Records records = new Records(arena);
    private final Renewals renewals = new Renewals(
            new DeadlineIndex(memory, records, this),
            records,
            new Prefetcher(memory, new Table(memory, records), records));
    private boolean prefetchFails;
    private int measuresLeft = Integer.MAX_VALUE;
    private final int[] refs = IntStream.range(0, KEYS).map(this::add).toArray();

    @Override
    public Block allocate(int size) {
        return new Block(ByteBuffer.allocate(size), 0, () -> {});
    }

    @Override
    public void prefetch(long[] addresses, int count) {
        if (prefetchFails) {
            throw new OutOfMemoryError();
        }
    }

    @Override
    public long weight(int ref) {
        return 1;
    }

    @Override
    public long groups(int ref) {
        if (measuresLeft-- <= 0) {
            throw new OutOfMemoryError();
        }
        return 0;
    }

    private int add(int deadline) {
        int ref = arena.allocate(Records.size(Records.TIMED, 0, 0));
        records.write(ref, Records.TIMED | 1, 0, deadline, Bytes.EMPTY, Bytes.EMPTY);
        renewals.settled().add(ref);
        return ref;
    }

    private List<Long> drain() {
        prefetchFails = false;
        measuresLeft = Integer.MAX_VALUE;
        DeadlineIndex index = renewals.settled();
        List<Long> deadlines = new ArrayList<>();
        for (int ref = index.first(); ref != Arena.NONE; ref = index.first()) {
            assertThat(index.countBefore(records.deadline(ref) + 1)).isOne();
            deadlines.add(records.deadline(ref));
            index.remove(ref);
        }
        return deadlines;
    }

    @Test
    void aSplitThatFailsHalfwayLeavesItsListWhole() {
        measuresLeft = 60;
        for (int key = 0; key < KEYS; key++) {
            renewals.renew(refs[key], 5_000_000 + key, 1, 0);
        }

        assertThat(measuresLeft).isNegative();
        assertThat(drain())
                .isEqualTo(LongStream.range(5_000_000, 5_000_000 + KEYS).boxed().toList());
    }

    @Test
    void aRenewalThatFailsChangesNothingAndLosesNoEarlierOne() {
        for (int key = 0; key < 32; key++) {
            renewals.renew(refs[key], KEYS + key, 1, 0);
        }
        prefetchFails = true;

        assertThatThrownBy(() -> renewals.renew(refs[32], 9000, 1, 0)).isInstanceOf(OutOfMemoryError.class);

        assertThat(drain()).isEqualTo(LongStream.range(32, 32 + KEYS).boxed().toList());
    }
}
