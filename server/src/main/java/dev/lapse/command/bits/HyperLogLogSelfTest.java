package dev.lapse.command.bits;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.store.ChunkPool;
import dev.lapse.value.string.HyperLogLog;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/** {@code PFSELFTEST}. */
final class HyperLogLogSelfTest {
    private static final int MAX_ELEMENTS = 100_000;
    private static final long SPARSE_BYTES = 3000;
    private static final int REGISTER_VALUES = 64;

    /** Six standard errors, which a sound implementation all but never exceeds. */
    private static final double TOLERANCE = 6 * 1.04 / Math.sqrt(HyperLogLog.REGISTERS);

    private HyperLogLogSelfTest() {}

    static void run(RandomGenerator random) {
        checkRegisters(random);
        checkEstimates(random.nextLong(Long.MAX_VALUE / 2));
    }

    private static void checkRegisters(RandomGenerator random) {
        byte[] registers = new byte[HyperLogLog.REGISTERS];
        for (int i = 0; i < registers.length; i++) {
            registers[i] = (byte) random.nextInt(REGISTER_VALUES);
        }
        HyperLogLog sketch = HyperLogLog.empty(ChunkPool.onHeap());
        sketch.raiseTo(registers, SPARSE_BYTES);
        require(Arrays.equals(sketch.registers(), registers), "registers do not read back as they were written");
    }

    private static void checkEstimates(long firstElement) {
        HyperLogLog dense = HyperLogLog.empty(ChunkPool.onHeap());
        HyperLogLog sparseAtFirst = HyperLogLog.empty(ChunkPool.onHeap());
        dense.makeDense();
        for (long count = 1; count <= MAX_ELEMENTS; count *= 10) {
            List<Bytes> elements = LongStream.range(firstElement, firstElement + count)
                    .mapToObj(Bytes::of)
                    .toList();
            dense.add(elements, SPARSE_BYTES);
            sparseAtFirst.add(elements, SPARSE_BYTES);
            require(dense.count() == sparseAtFirst.count(), "the dense and sparse encodings disagree");
            // Among a few elements one collision is already a large share.
            require(
                    Math.abs(dense.count() - count) <= 2 + TOLERANCE * count,
                    count + " elements count as " + dense.count());
        }
    }

    private static void require(boolean holds, String failure) {
        if (!holds) {
            throw new ErrorReply("ERR TESTFAILED " + failure);
        }
    }
}
