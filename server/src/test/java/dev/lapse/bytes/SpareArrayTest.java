package dev.lapse.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SpareArrayTest {
    private static final int KEPT_BYTES = 1024;

    private final SpareArray spare = new SpareArray();
    private final Buffer first = sharing();
    private final Buffer second = sharing();

    @Test
    void onlyOneBufferHasTheArrayAtATime() {
        fillAndClear(first, 100_000);
        byte[] left = fillAndClear(second, 100_000);

        fillAndClear(sharing(), 2 * KEPT_BYTES);

        first.put("a".repeat(100)).put("b".repeat(50_000));
        second.put("c".repeat(50_000));

        assertThat(first.array()).isSameAs(left);
        assertThat(first.view()).hasToString("a".repeat(100) + "b".repeat(50_000));
        assertThat(second.view()).hasToString("c".repeat(50_000));
    }

    @Test
    void aBufferGetsNoMoreThanItLastNeeded() {
        fillAndClear(first, 900_000);
        fillAndClear(first, 50_000);
        fillAndClear(second, 900_000);

        assertThat(fillAndClear(first, 50_000).length).isLessThan(100_000);
    }

    @Test
    void aVeryLargeArrayIsNotKept() {
        byte[] huge = fillAndClear(first, 2_000_000);

        assertThat(fillAndClear(first, 2_000_000)).isNotSameAs(huge);
    }

    private Buffer sharing() {
        Buffer buffer = new Buffer();
        buffer.shareArraysThrough(spare);
        return buffer;
    }

    private static byte[] fillAndClear(Buffer buffer, int bytes) {
        buffer.extend(bytes);
        byte[] array = buffer.array();
        buffer.clear(KEPT_BYTES);
        return array;
    }
}
