package dev.lapse.engine;

import dev.lapse.host.Capacity;
import dev.lapse.keyspace.Effects;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.store.Memory;
import org.slf4j.LoggerFactory;

/**
 * Keeps the server within the memory that it can really have, by asking before anything grows.
 *
 * <p>There are two ceilings. What is to be <em>kept</em> has to leave some headroom. <em>Work</em> may use that: buffers,
 * replies, the rest of a transaction that has begun, and the primary's stream. So a full server still answers reads and
 * deletes. The host is asked for a step more than is needed, which leaves one comparison for most commands.
 */
public final class MemoryBudget {
    private static final long STEP_BYTES = 1 << 20;
    private static final long MAX_HEADROOM_BYTES = 256L << 20;
    private static final int BYTES_PER_WORD = 64;

    /** Smaller needs are within the step, and are seen once they have been met. */
    private static final long NOTABLE_BYTES = 64 * 1024;

    /** A write is encoded once, and copied to the log, to the replicas' stream and to the backlog. */
    private static final int COPIES_OF_EFFECT = 4;

    private final Engine engine;
    private final Capacity capacity;
    private final Memory memory;
    private final Effects effects;
    private final ClientBuffers clients;
    private final Ceiling forKeeping;
    private final Ceiling forWork = new Ceiling(0);
    private boolean warned;

    MemoryBudget(Engine engine) {
        this.engine = engine;
        this.capacity = engine.host().capacity();
        this.memory = engine.keyspace().memory();
        this.effects = engine.keyspace().effects();
        this.clients = engine.clients().buffers();
        this.forKeeping = new Ceiling(Math.min(MAX_HEADROOM_BYTES, capacity.heapBytes() / 8));
    }

    public static ErrorReply refusal() {
        return new ErrorReply("OOM command needs more memory than the server has left");
    }

    /** Throws {@code -OOM} unless the data may grow by this much. */
    public void requireRoomToKeep(long bytes) {
        if (bytes >= NOTABLE_BYTES
                && !(engine.dispatcher().isReplaying() ? hasRoomToWork(bytes) : hasRoomToKeep(bytes))) {
            throw refusal();
        }
    }

    /** Throws {@code -OOM} unless a command may use this much while it runs. */
    public void requireRoomToWork(long bytes) {
        if (bytes >= NOTABLE_BYTES && !hasRoomToWork(bytes)) {
            throw refusal();
        }
    }

    public boolean hasRoomToWork(long bytes) {
        return forWork.admits(bytes);
    }

    boolean hasRoomToKeep(long bytes) {
        if (forKeeping.admits(bytes)) {
            return true;
        }
        if (!warned) {
            warned = true;
            LoggerFactory.getLogger(MemoryBudget.class)
                    .warn("Refusing writes that do not fit in memory: the server holds {} bytes", heldBytes());
        }
        return false;
    }

    /** Throws {@code -OOM} for a write that does not fit. All of a transaction has to, before any of it runs. */
    void admitWrite(Client client, int flags, Request request, boolean queueing) {
        Transaction transaction = client.transaction;
        long bytes = transaction == null || queueing ? weightOf(request) : transaction.bytes();
        if (!Flag.DENYOOM.isIn(flags)) {
            requireRoomToWork(costOf(bytes) - bytes);
        } else if (!hasRoomToKeep(costOf(bytes))) {
            throw refusal();
        }
        if (bytes >= NOTABLE_BYTES && !queueing && effects.areWanted()) {
            try {
                // Enough room in all is not yet room for large arrays.
                effects.reserve(bytes);
            } catch (OutOfMemoryError e) {
                throw refusal();
            }
        }
    }

    /** The same for a write in a transaction, a script, the primary's stream or the log. */
    void checkUnadmitted(Call call) {
        boolean admitted = !call.nested && call.client.kind() == Client.Kind.NORMAL;
        if (!admitted && call.command.has(Flag.DENYOOM) && !hasRoomToWork(costOf(weightOf(call.request)))) {
            throw refusal();
        }
    }

    /** What the host allowed does not hold for long, since others use memory too. */
    void forgetAllowances() {
        forKeeping.allowedBytes = 0;
        forWork.allowedBytes = 0;
    }

    private static long weightOf(Request request) {
        return request.byteCount() + (long) BYTES_PER_WORD * request.count();
    }

    /** The most that a write adds, if it stores no more than it is given. */
    private long costOf(long requestBytes) {
        return effects.areWanted() ? (1 + COPIES_OF_EFFECT) * requestBytes : requestBytes;
    }

    private long heldBytes() {
        return memory.pageBytes() + heapBytes();
    }

    private long heapBytes() {
        long forEffects =
                effects.areWanted() ? effects.memoryBytes() + (long) COPIES_OF_EFFECT * effects.unitBytes() : 0;
        return memory.heapBytes() + clients.totalBytes() + forEffects;
    }

    private final class Ceiling {
        private final long headroomBytes;
        private long allowedBytes;

        Ceiling(long headroomBytes) {
            this.headroomBytes = headroomBytes;
        }

        boolean admits(long bytes) {
            return heldBytes() + bytes <= allowedBytes || renew(bytes);
        }

        private boolean renew(long bytes) {
            if (!fits(bytes, 0)) {
                // No client is dropped for a request that would not fit anyway.
                if (clients.spareBytes() == 0 || !fits(bytes, clients.spareBytes())) {
                    return false;
                }
                clients.giveWay();
                if (!fits(bytes, 0)) {
                    return false;
                }
            }
            allowedBytes = heldBytes() + STEP_BYTES;
            return true;
        }

        private boolean fits(long bytes, long freedBytes) {
            long onHeap = heapBytes() + engine.memoryGuard().featureBytes() - freedBytes;
            return capacity.fits(memory.pageBytes(), onHeap, bytes + headroomBytes + STEP_BYTES);
        }
    }
}
