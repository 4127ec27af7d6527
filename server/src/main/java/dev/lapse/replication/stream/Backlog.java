package dev.lapse.replication.stream;

import dev.lapse.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The latest bytes of the stream, addressed by their offsets. All replicas read from this one copy, so ten slow ones
 * cost no more than the slowest.
 */
public final class Backlog {
    private static final int CHUNK_BYTES = 1 << 16;
    private static final int MAX_SPARES = 4;

    private final Map<Long, byte[]> chunks = new HashMap<>();
    /** A chunk lives long enough for the collector to copy it, so dropped ones are used again. */
    private final Queue<byte[]> spares = new ArrayDeque<>();

    private byte @Nullable [] lastChunk;
    private long start;
    private long end;

    /** How much of the stream lies before the first byte that is kept. */
    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    long memoryBytes() {
        return ((long) chunks.size() + spares.size()) * CHUNK_BYTES;
    }

    /** Some of the bytes from this offset on, borrowed until the next change. The offset is at least the start and less than the end. */
    public Bytes read(long offset) {
        int at = (int) (offset % CHUNK_BYTES);
        byte[] chunk = Objects.requireNonNull(chunks.get(offset / CHUNK_BYTES));
        return Bytes.wrap(chunk, at, (int) Math.min(CHUNK_BYTES - at, end - offset));
    }

    void append(Bytes data) {
        for (int done = 0; done < data.length(); ) {
            int at = (int) (end % CHUNK_BYTES);
            if (at == 0 || lastChunk == null) {
                lastChunk = spares.isEmpty() ? new byte[CHUNK_BYTES] : spares.remove();
                chunks.put(end / CHUNK_BYTES, lastChunk);
            }
            int count = Math.min(CHUNK_BYTES - at, data.length() - done);
            System.arraycopy(data.array(), data.offset() + done, lastChunk, at, count);
            done += count;
            end += count;
        }
    }

    public void dropBefore(long offset) {
        for (long index = start / CHUNK_BYTES; index < offset / CHUNK_BYTES; index++) {
            byte[] dropped = chunks.remove(index);
            if (dropped != null && spares.size() < MAX_SPARES) {
                spares.add(dropped);
            }
        }
        start = Math.max(start, offset);
    }

    void restartAt(long offset) {
        chunks.clear();
        spares.clear();
        lastChunk = null;
        start = offset;
        end = offset;
    }
}
