package dev.lapse.value.string;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.store.ChunkPool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Predicate;

/**
 * A view of a string as a HyperLogLog, byte for byte in Redis's format.
 *
 * <p>The header is {@code HYLL}, the encoding, three unused bytes, and the last count as a little-endian number whose
 * sign bit marks it stale. The registers follow, {@linkplain SparseRegisters sparse} at first and {@linkplain
 * DenseRegisters dense} once that is no longer small.
 *
 * <p>Any client can write any string, so nothing here trusts it: a corrupt one throws {@link ErrorReply}, and is left
 * as it was.
 */
public final class HyperLogLog {
    public static final int REGISTERS = 1 << HyperLogLogMath.INDEX_BITS;

    static final int HEADER_BYTES = 16;

    private static final Bytes MAGIC = Bytes.of("HYLL");
    private static final int ENCODING_AT = 4;
    private static final int COUNT_AT = 8;
    private static final byte DENSE = 0;
    private static final byte SPARSE = 1;

    private final StringValue string;

    private HyperLogLog(StringValue string) {
        this.string = string;
    }

    public static HyperLogLog empty(ChunkPool pool) {
        Buffer bytes = new Buffer().put(MAGIC).put(SPARSE).put(new byte[HEADER_BYTES - ENCODING_AT - 1]);
        SparseRegisters.putRun(bytes, 0, REGISTERS);
        return new HyperLogLog(StringValue.of(pool, bytes.view()));
    }

    public static HyperLogLog of(StringValue string) {
        Bytes bytes = string.read(0, Math.min(string.length(), HEADER_BYTES));
        boolean valid = bytes.length() >= HEADER_BYTES
                && bytes.startsWith(MAGIC)
                && (bytes.at(ENCODING_AT) == SPARSE
                        || (bytes.at(ENCODING_AT) == DENSE && string.length() == DenseRegisters.STRING_BYTES));
        if (!valid) {
            throw new ErrorReply("WRONGTYPE Key is not a valid HyperLogLog string value.");
        }
        return new HyperLogLog(string);
    }

    public StringValue string() {
        return string;
    }

    public boolean isDense() {
        return string.at(ENCODING_AT) == DENSE;
    }

    /** Returns whether any register changed. */
    public boolean add(List<Bytes> elements, long maxSparseBytes) {
        return edit(maxSparseBytes, editor -> {
            boolean changed = false;
            for (Bytes element : elements) {
                long hash = HyperLogLogMath.hash(element);
                changed |= editor.raise(HyperLogLogMath.index(hash), HyperLogLogMath.rank(hash));
            }
            return changed;
        });
    }

    /** Raises each register to at least the given value. */
    public void raiseTo(byte[] registers, long maxSparseBytes) {
        edit(maxSparseBytes, editor -> {
            for (int index = 0; index < REGISTERS; index++) {
                if (registers[index] != 0) {
                    editor.raise(index, registers[index]);
                }
            }
            return true;
        });
    }

    /** Raises each of the given values, one to a byte, to at least this one's register. */
    public void mergeInto(byte[] registers) {
        if (isDense()) {
            DenseRegisters.mergeInto(string.read().toArray(), registers);
        } else {
            SparseRegisters.mergeInto(string.read(), registers);
        }
    }

    public byte[] registers() {
        byte[] registers = new byte[REGISTERS];
        mergeInto(registers);
        return registers;
    }

    public static long count(byte[] registers) {
        int[] histogram = new int[HyperLogLogMath.RANKS];
        for (byte rank : registers) {
            histogram[rank]++;
        }
        return HyperLogLogMath.estimate(histogram);
    }

    public long count() {
        if (hasCachedCount()) {
            return cachedCount();
        }
        return isDense() ? count(registers()) : HyperLogLogMath.estimate(SparseRegisters.histogram(string.read()));
    }

    public boolean hasCachedCount() {
        return cachedCount() >= 0;
    }

    public void cacheCount(long count) {
        string.write(
                COUNT_AT,
                Bytes.wrap(ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(count)
                        .array()));
    }

    public void forgetCount() {
        cacheCount(cachedCount() | Long.MIN_VALUE);
    }

    public void makeDense() {
        if (!isDense()) {
            string.replace(Bytes.wrap(toDense(string.read())));
        }
    }

    /** The runs of a sparse value, as {@code PFDEBUG DECODE} shows them. */
    public String describeRuns() {
        return SparseRegisters.describe(string.read());
    }

    private long cachedCount() {
        return string.read(COUNT_AT, HEADER_BYTES).wordAt(0);
    }

    private static byte[] toDense(Bytes sparse) {
        byte[] registers = new byte[REGISTERS];
        SparseRegisters.mergeInto(sparse, registers);
        byte[] dense = new byte[DenseRegisters.STRING_BYTES];
        System.arraycopy(sparse.array(), sparse.offset(), dense, 0, HEADER_BYTES);
        dense[ENCODING_AT] = DENSE;
        for (int index = 0; index < REGISTERS; index++) {
            DenseRegisters.raise(dense, index, registers[index]);
        }
        return dense;
    }

    private boolean edit(long maxSparseBytes, Predicate<Editor> change) {
        Editor editor = new Editor(maxSparseBytes);
        boolean changed = change.test(editor);
        if (changed) {
            editor.commit();
        }
        return changed;
    }

    /** Changes a dense value in place. A sparse one can turn out to be corrupt halfway, so it is changed in a draft. */
    private final class Editor {
        private final long maxSparseBytes;
        private final boolean wasDense = isDense();
        private final Buffer draft = wasDense ? new Buffer(0) : new Buffer(string.length() + 8).put(string.read());
        private byte[] dense = {};

        Editor(long maxSparseBytes) {
            this.maxSparseBytes = maxSparseBytes;
        }

        boolean raise(int index, int rank) {
            if (wasDense) {
                return DenseRegisters.raise(string, index, rank);
            }
            if (dense.length == 0) {
                SparseRegisters.Outcome outcome = SparseRegisters.raise(draft, index, rank, maxSparseBytes);
                if (outcome != SparseRegisters.Outcome.NEEDS_DENSE) {
                    return outcome == SparseRegisters.Outcome.RAISED;
                }
                dense = toDense(draft.view());
            }
            return DenseRegisters.raise(dense, index, rank);
        }

        void commit() {
            if (!wasDense) {
                string.replace(dense.length == 0 ? draft.view() : Bytes.wrap(dense));
            }
            forgetCount();
        }
    }
}
