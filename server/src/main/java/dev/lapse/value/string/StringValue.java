package dev.lapse.value.string;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.resp.Reply;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A string as an object, for a command that works on part of it. A short one is a copy of its record. A long one lies
 * in chunks of equal size, each under its index, of which the last may be shorter.
 */
public final class StringValue implements Value {
    /** How far a command may grow a string. */
    public static final int MAX_BYTES = 1 << 30;

    /** The longest that stays in its record until it is edited. {@code GET} and {@code SET} copy all of it anyway. */
    public static final int MAX_INLINE_BYTES = 16 * 1024;

    private static final int CHUNK_BYTES = Chunks.capacityFor(8000);
    private static final int OBJECT_BYTES = 32;
    private static final int MAX_NUMBER_BYTES = 20;
    private static final Bytes ZEROS = Bytes.wrap(new byte[CHUNK_BYTES]);

    private final ChunkPool pool;

    /** Empty once there are chunks. */
    private byte[] array;

    private @Nullable Chunks chunks;
    private int length;

    public StringValue(ChunkPool pool) {
        this(pool, Bytes.EMPTY.array());
    }

    private StringValue(ChunkPool pool, byte[] array) {
        this.pool = pool;
        this.array = array;
        this.length = array.length;
    }

    /** Takes the array over. */
    public static StringValue unpack(ChunkPool pool, byte[] array) {
        return new StringValue(pool, array);
    }

    public static StringValue of(ChunkPool pool, Bytes content) {
        if (content.length() <= MAX_INLINE_BYTES) {
            return new StringValue(pool, content.toArray());
        }
        StringValue string = new StringValue(pool);
        string.write(0, content);
        return string;
    }

    public int length() {
        return length;
    }

    byte at(int index) {
        if (chunks == null) {
            return array[index];
        }
        return chunks.page(index / CHUNK_BYTES).get(chunks.start(index / CHUNK_BYTES) + index % CHUNK_BYTES);
    }

    /** All of it, which for a long string is a copy. */
    public Bytes read() {
        return read(0, length);
    }

    public Bytes read(int from, int to) {
        if (chunks == null) {
            return Bytes.wrap(array, from, to - from);
        }
        byte[] copy = pool.newArray(to - from);
        copyTo(from, to, copy, 0);
        return Bytes.wrap(copy);
    }

    /** Replies with a part of it, which is copied only once. */
    public void replyWith(int from, int to, Reply reply) {
        int at = reply.reserveBulk(to - from);
        copyTo(from, to, reply.buffer().array(), at);
    }

    /** Goes through it in pieces. */
    public Walk walk() {
        return new Walk() {
            private int from;

            @Override
            public boolean step(Visitor visitor) {
                int to = chunks == null ? length : Math.min(length, from + CHUNK_BYTES);
                visitor.visit(read(from, to), NO_NUMBER, Bytes.EMPTY);
                if (chunks != null) {
                    chunks.pass(from / CHUNK_BYTES);
                }
                from = to;
                return from < length;
            }
        };
    }

    /** Pads with zero bytes to at least this length. */
    public void growTo(int wanted) {
        while (length < wanted) {
            write(length, ZEROS.slice(0, Math.min(wanted - length, CHUNK_BYTES - length % CHUNK_BYTES)));
        }
    }

    void set(int index, int oneByte) {
        write(index, Bytes.wrap(new byte[] {(byte) oneByte}));
    }

    /** Overwrites, and pads or extends the string if it has to. */
    public void write(int offset, Bytes source) {
        growTo(offset);
        int end = offset + source.length();
        if (chunks == null && Math.max(length, end) <= MAX_PACKED_BYTES) {
            array = end > array.length ? Arrays.copyOf(array, end) : array;
            System.arraycopy(source.array(), source.offset(), array, offset, source.length());
            length = Math.max(length, end);
            return;
        }
        Chunks target = chunks == null ? moveToChunks() : chunks;
        for (int at = offset, count; at < end; at += count) {
            int chunk = at / CHUNK_BYTES;
            int within = at % CHUNK_BYTES;
            count = Math.min(end - at, CHUNK_BYTES - within);
            if (at == length && within == 0) {
                target.add(count);
            } else if (within + count > target.capacity(chunk)) {
                // Spare room makes repeated appends cheap.
                target.resize(chunk, Math.min(CHUNK_BYTES, Math.max(within + count, within + within / 2)));
            }
            target.edit(chunk).put(target.start(chunk) + within, source.array(), source.offset() + at - offset, count);
            length = Math.max(length, at + count);
        }
    }

    /** Becomes a copy of the source, which must not look into this string. */
    void replace(Bytes source) {
        for (int chunk = (length - 1) / CHUNK_BYTES; chunks != null && chunk >= 0; chunk--) {
            chunks.remove(chunk);
        }
        array = Bytes.EMPTY.array();
        length = 0;
        write(0, source);
    }

    @Override
    public boolean isExhausted() {
        return false;
    }

    @Override
    public @Nullable Bytes packed() {
        return chunks == null ? read() : null;
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + (chunks == null ? array.length : chunks.memoryBytes());
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        if (chunks != null) {
            visitor.accept(chunks);
        }
    }

    @Override
    public long elementCount() {
        return 1;
    }

    @Override
    public String encoding() {
        if (length <= MAX_NUMBER_BYTES && Numbers.isLong(read())) {
            return "int";
        }
        return length <= 44 ? "embstr" : "raw";
    }

    @Override
    public StringValue copy(UnaryOperator<Chunks> copier) {
        StringValue copy = new StringValue(pool, array.clone());
        copy.chunks = chunks == null ? null : copier.apply(chunks);
        copy.length = length;
        return copy;
    }

    private Chunks moveToChunks() {
        Bytes content = read();
        Chunks created = new Chunks(pool);
        chunks = created;
        array = Bytes.EMPTY.array();
        length = 0;
        write(0, content);
        return created;
    }

    private void copyTo(int from, int to, byte[] target, int targetAt) {
        if (chunks == null) {
            System.arraycopy(array, from, target, targetAt, to - from);
            return;
        }
        for (int at = from, count; at < to; at += count) {
            int chunk = at / CHUNK_BYTES;
            count = Math.min(to - at, CHUNK_BYTES - at % CHUNK_BYTES);
            chunks.page(chunk).get(chunks.start(chunk) + at % CHUNK_BYTES, target, targetAt + at - from, count);
        }
    }
}
