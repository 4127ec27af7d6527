package dev.lapse.value;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.list.ListValue;
import java.lang.management.ManagementFactory;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** A savepoint shares a large value for each script, and must not copy the value's directories to do so. */
class SharingTest {
    private static final int ELEMENTS = 20_000;
    private static final int SCRIPTS = 1000;
    private static final Bytes ELEMENT = Bytes.of("x".repeat(900));

    private final ChunkPool pool = ChunkPool.onHeap();

    @Test
    void aListIsSharedWithoutItsDirectories() {
        ListValue list = new ListValue(pool);
        for (int i = 0; i < ELEMENTS; i++) {
            list.push(ListValue.End.RIGHT, ELEMENT);
        }

        assertThat(heapBytesPerScript(list, i -> list.pop(ListValue.End.LEFT))).isLessThan(8000);
    }

    @Test
    void aTableIsSharedWithoutItsDirectories() {
        HashValue hash = new HashValue(pool);
        for (int i = 0; i < ELEMENTS; i++) {
            hash.put(Bytes.of(i), ELEMENT);
        }

        assertThat(heapBytesPerScript(hash, i -> hash.remove(Bytes.of(i)))).isLessThan(8000);
    }

    private long heapBytesPerScript(Value value, IntConsumer change) {
        value.forEachChunks(Chunks::hold);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < SCRIPTS; i++) {
            Value image = value.copy(Chunks::share);
            change.accept(i);
            image.forEachChunks(Chunks::release);
            pool.collect();
        }
        return (threads.getCurrentThreadAllocatedBytes() - before) / SCRIPTS;
    }
}
