package dev.lapse.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/** Pages with made-up addresses. A prefetch outside them, which could crash a real server, fails the test. */
final class CheckedPages implements PageSource {
    private final TreeMap<Long, Integer> sizes = new TreeMap<>(Map.of(Long.MIN_VALUE, 0));
    private long lastAddress;
    long prefetches;

    @Override
    public Block allocate(int size) {
        long address = lastAddress += 1L << Integer.SIZE;
        sizes.put(address, size);
        return new Block(ByteBuffer.allocate(size), address, () -> sizes.remove(address));
    }

    @Override
    public void prefetch(long[] addresses, int count) {
        for (int i = 0; i < count; i++, prefetches++) {
            Map.Entry<Long, Integer> block = sizes.floorEntry(addresses[i]);
            assertThat(addresses[i]).isLessThan(block.getKey() + block.getValue());
        }
    }
}
