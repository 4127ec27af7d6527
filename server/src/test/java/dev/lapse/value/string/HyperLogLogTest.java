package dev.lapse.value.string;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.store.ChunkPool;
import dev.lapse.testing.StockRedis;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class HyperLogLogTest {
    private static final long MAX_SPARSE_BYTES = 3000;

    @Test
    void hasTheBytesAndCountsOfRedisWhileSparseAndOnceDense(@TempDir Path folder) {
        Random random = new Random(1);
        byte[] key = {'h'};
        HyperLogLog sketch = HyperLogLog.empty(ChunkPool.onHeap());
        try (StockRedis redis = new StockRedis(folder);
                Jedis stock = redis.connect()) {
            for (int round = 1; round <= 150; round++) {
                List<Bytes> elements = elements(random, round < 130 ? 15 : 5000);

                boolean changed = sketch.add(elements, MAX_SPARSE_BYTES);
                sketch.cacheCount(sketch.count());

                assertThat(changed ? 1 : 0)
                        .isEqualTo(stock.pfadd(
                                key, elements.stream().map(Bytes::toArray).toArray(byte[][]::new)));
                assertThat(sketch.count()).isEqualTo(stock.pfcount(key));
                assertThat(sketch.string().read()).isEqualTo(Bytes.wrap(stock.get(key)));
            }
        }
        assertThat(sketch.isDense()).isTrue();
    }

    @Property(tries = 30, seed = "2")
    void aMergeHoldsWhatAddingEverythingWould(@ForAll long seed) {
        Random random = new Random(seed);
        HyperLogLog all = HyperLogLog.empty(ChunkPool.onHeap());
        HyperLogLog merged = HyperLogLog.empty(ChunkPool.onHeap());
        for (int part = 0; part < 3; part++) {
            List<Bytes> elements = elements(random, random.nextInt(400));
            HyperLogLog sketch = HyperLogLog.empty(ChunkPool.onHeap());
            sketch.add(elements, random.nextInt(1000));
            merged.raiseTo(sketch.registers(), MAX_SPARSE_BYTES);
            all.add(elements, 0);
        }

        assertThat(merged.registers()).isEqualTo(all.registers());
        assertThat(merged.count()).isEqualTo(all.count());
    }

    @Test
    void aDamagedValueWorksOrIsRefusedUnchanged() {
        Random random = new Random(3);
        int refused = 0;
        for (int round = 0; round < 500; round++) {
            refused += isRefusedUnchanged(random) ? 1 : 0;
        }
        assertThat(refused).isBetween(1, 499);
    }

    private static boolean isRefusedUnchanged(Random random) {
        HyperLogLog sketch = HyperLogLog.empty(ChunkPool.onHeap());
        sketch.add(elements(random, 20), MAX_SPARSE_BYTES);
        byte[] damaged = sketch.string()
                .read()
                .slice(0, sketch.string().length() - random.nextInt(3))
                .toArray();
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
        StringValue string = StringValue.unpack(ChunkPool.onHeap(), damaged.clone());

        try {
            HyperLogLog.of(string).add(elements(random, 30), random.nextInt(200));
            return false;
        } catch (ErrorReply refusal) {
            assertThat(refusal.text()).containsAnyOf("INVALIDOBJ", "WRONGTYPE");
            assertThat(string.read()).isEqualTo(Bytes.wrap(damaged));
            return true;
        }
    }

    @Test
    void runsPastTheLastRegisterAreCorrupt() {
        HyperLogLog sketch = HyperLogLog.empty(ChunkPool.onHeap());
        sketch.forgetCount();
        sketch.string().write(sketch.string().length(), Bytes.wrap(new byte[] {(byte) 0xff}));

        assertThatThrownBy(sketch::count).hasMessage("INVALIDOBJ Corrupted HLL object detected");
        assertThatThrownBy(sketch::makeDense).hasMessage("INVALIDOBJ Corrupted HLL object detected");
    }

    @Test
    void emptyRegistersCountZero() {
        assertThat(HyperLogLog.count(new byte[HyperLogLog.REGISTERS])).isZero();
    }

    private static List<Bytes> elements(Random random, int count) {
        return Stream.generate(() -> {
                    byte[] element = new byte[random.nextInt(20)];
                    random.nextBytes(element);
                    return Bytes.wrap(element);
                })
                .limit(count)
                .toList();
    }
}
