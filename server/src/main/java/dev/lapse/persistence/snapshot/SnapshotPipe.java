package dev.lapse.persistence.snapshot;

import dev.lapse.bytes.Buffer;
import dev.lapse.host.Workers;
import dev.lapse.rdb.Crc64;
import dev.lapse.rdb.RdbWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries one snapshot's bytes from the engine's thread to a worker, which checksums and writes them. Bytes that have no
 * place yet go to a <em>spill</em>, which the worker appends at the end.
 */
final class SnapshotPipe {
    static final int CHUNK_BYTES = 1 << 17;

    private static final Logger LOG = LoggerFactory.getLogger(SnapshotPipe.class);
    private static final long FULL_BYTES = 16L * CHUNK_BYTES;

    private final SnapshotTarget target;
    private final Spools.Spool spill;
    private final Executor lane;
    private final Workers workers;

    /** Chunks go round, or a snapshot would push its whole size through the heap. */
    private final Queue<byte[]> spareChunks = new ConcurrentLinkedQueue<>();

    private final AtomicLong queuedBytes = new AtomicLong();
    private volatile @Nullable IOException failure;
    private long sentBytes;
    private long checksum;

    SnapshotPipe(SnapshotTarget target, Spools.Spool spill, Executor lane, Workers workers) {
        this.spill = spill;
        this.target = target;
        this.lane = lane;
        this.workers = workers;
    }

    /** Empties the buffer into the pipe. It never waits. */
    void send(Buffer bytes) {
        queue(bytes, false);
    }

    /** As {@link #send}, for whole records that go into the snapshot at {@link #appendSpill()}. */
    void spill(Buffer bytes) {
        queue(bytes, true);
    }

    void appendSpill() {
        lane.execute(() -> {
            try {
                spill.commit();
                try (InputStream spilled = spill.open()) {
                    byte[] chunk = new byte[CHUNK_BYTES];
                    for (int length = CHUNK_BYTES; failure == null && length == CHUNK_BYTES; ) {
                        length = spilled.readNBytes(chunk, 0, CHUNK_BYTES);
                        writeToTarget(chunk, length);
                    }
                }
            } catch (IOException e) {
                fail(e);
            }
        });
    }

    private void queue(Buffer bytes, boolean toSpill) {
        for (int at = 0; at < bytes.length() && failure == null; at += Math.min(CHUNK_BYTES, bytes.length() - at)) {
            int length = Math.min(CHUNK_BYTES, bytes.length() - at);
            byte[] spare = spareChunks.poll();
            byte[] chunk = spare == null ? new byte[CHUNK_BYTES] : spare;
            System.arraycopy(bytes.array(), at, chunk, 0, length);
            sentBytes += length;
            queuedBytes.addAndGet(length);
            lane.execute(() -> write(chunk, length, toSpill));
        }
        bytes.clear(4 * CHUNK_BYTES);
    }

    /** When it stops being full the engine gets a turn. */
    boolean isFull() {
        return queuedBytes() >= FULL_BYTES;
    }

    long queuedBytes() {
        return queuedBytes.get();
    }

    long sentBytes() {
        return sentBytes;
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Nothing more is written, and the target is discarded unless it has been committed. */
    void fail(IOException cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    /** Commits or discards the target, and then gives the failure, or null, to {@code outcome} on the engine's thread. */
    void close(Consumer<@Nullable IOException> outcome) {
        lane.execute(() -> {
            IOException cause = commit();
            clearUp(cause != null);
            workers.post(() -> outcome.accept(cause));
        });
    }

    private void writeToTarget(byte[] chunk, int length) throws IOException {
        checksum = Crc64.update(checksum, chunk, 0, length);
        target.write(chunk, 0, length);
    }

    private void write(byte[] chunk, int length, boolean toSpill) {
        try {
            if (failure == null && toSpill) {
                spill.write(chunk, 0, length);
            } else if (failure == null) {
                writeToTarget(chunk, length);
            }
        } catch (IOException e) {
            fail(e);
        }
        long left = queuedBytes.addAndGet(-length);
        if (left < FULL_BYTES) {
            spareChunks.add(chunk);
        }
        if (left < FULL_BYTES && left + length >= FULL_BYTES) {
            workers.wake();
        }
    }

    private @Nullable IOException commit() {
        IOException cause = failure;
        if (cause != null) {
            return cause;
        }
        try {
            target.write(RdbWriter.checksum(checksum), 0, Long.BYTES);
            target.commit();
            return null;
        } catch (IOException e) {
            return e;
        }
    }

    private void clearUp(boolean failed) {
        try {
            if (failed) {
                target.discard();
            }
            spill.delete();
        } catch (IOException e) {
            LOG.warn("Cannot remove an unfinished snapshot: {}", e.toString());
        }
    }
}
