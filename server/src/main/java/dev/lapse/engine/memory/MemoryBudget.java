package dev.lapse.engine.memory;

import dev.lapse.host.Capacity;
import dev.lapse.journal.Journal;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import dev.lapse.store.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Says whether something fits in the memory that the server can really have. It is asked before anything grows.
 *
 * <p>The last of that memory is <em>headroom</em>, and three ceilings divide it:
 *
 * <ul>
 *   <li>Data that is to be <em>kept</em> leaves all of it.
 *   <li>What has <em>begun</em> may take three quarters: the rest of a script, or a group's pending entries.
 *   <li><em>Work</em> may take it all: buffers, replies and the primary's stream. So a full server reads and deletes.
 * </ul>
 *
 * The host is asked for a step more than is needed, which leaves one comparison for most commands.
 */
public final class MemoryBudget {
    /** A script or transaction that adds no more than this runs whole or not at all. */
    public static final long RESERVE_BYTES = 16 << 20;

    /** Smaller needs are within the budget's step, and are seen once they have been met. */
    public static final long NOTABLE_BYTES = 64 * 1024;

    private static final long STEP_BYTES = 1 << 20;
    private static final long MAX_HEADROOM_BYTES = 256L << 20;
    private static final int BYTES_PER_WORD = 64;

    /** A write is encoded once, and copied to the log, to the replicas' stream and to the backlog. */
    private static final int COPIES_OF_EFFECT = 4;

    /** Memory on the heap that is not the data's, such as an interpreter's. */
    public final class Account {
        private long bytes;

        /** Returns false, and notes nothing, if it would grow and there is no room. */
        public boolean tryToHold(long wanted) {
            if (wanted > bytes && !forWork.admits(0, wanted - bytes)) {
                return false;
            }
            accountBytes += wanted - bytes;
            bytes = wanted;
            return true;
        }
    }

    private final Capacity capacity;
    private final Memory memory;
    private final Journal journal;

    private final List<LongSupplier> features = new ArrayList<>();
    private final Ceiling forKeeping = new Ceiling(4);
    private final Ceiling forBegun = new Ceiling(1);
    private final Ceiling forWork = new Ceiling(0);
    private ClientLoad clients = new ClientLoad() {};
    private SnapshotLoad snapshot = SnapshotLoad.NONE;
    private long accountBytes;
    private long reserveAllowedBytes;

    public MemoryBudget(Capacity capacity, Keyspace keyspace) {
        this.capacity = capacity;
        this.memory = keyspace.memory();
        this.journal = keyspace.journal();
    }

    public static ErrorReply refusal() {
        return new ErrorReply("OOM command needs more memory than the server has left");
    }

    public Account openAccount() {
        return new Account();
    }

    /** Counts a feature's own buffers, such as the replication backlog, here and in {@code used_memory}. */
    public void countBuffers(LongSupplier bytes) {
        features.add(bytes);
    }

    public void countClients(ClientLoad load) {
        clients = load;
    }

    public void countSnapshots(SnapshotLoad load) {
        snapshot = load;
    }

    /** What a snapshot holds back, or what waits to be freed, does not count: that must cost no key and no write. */
    public boolean hasRoomToKeep(long pageBytes, long heapBytes) {
        long transientBytes = memory.transientBytes();
        long queuedBytes = snapshot.queuedBytes();
        return forKeeping.admits(pageBytes - transientBytes, heapBytes - queuedBytes)
                && (transientBytes + queuedBytes == 0 || forBegun.admits(pageBytes, heapBytes));
    }

    public boolean hasRoomToWork(long heapBytes) {
        return forWork.admits(0, heapBytes);
    }

    /** Whether a server that held no other data could hold this much. */
    public boolean couldHold(long dataBytes) {
        return capacity.fits(new Capacity.Usage(0, accountBytes), new Capacity.Usage(dataBytes, STEP_BYTES));
    }

    public boolean hasRoomToGoOn(long pageBytes, long heapBytes) {
        return forBegun.admits(pageBytes, heapBytes);
    }

    public boolean hasRoomToReplay(long pageBytes, long heapBytes) {
        return forWork.admits(pageBytes, heapBytes);
    }

    /** Whether a script that adds {@link #RESERVE_BYTES} would be refused nothing. Buffers grow by copying. */
    public boolean hasReserve() {
        if (heldBytes() > reserveAllowedBytes) {
            long heapBytes = headroomBytes() / 4 + 2 * effectBytes(RESERVE_BYTES) + 2 * STEP_BYTES;
            // A table takes more than its elements do.
            if (!capacity.fits(held(), new Capacity.Usage(2 * RESERVE_BYTES, heapBytes))) {
                return false;
            }
            reserveAllowedBytes = heldBytes() + STEP_BYTES;
        }
        return true;
    }

    /** Whether writes have to wait for a snapshot, since each could make it hold back more. */
    public boolean isPressedBySnapshot() {
        return snapshot.isRunning()
                && (snapshot.isBackedUp()
                        || (memory.transientBytes() + snapshot.queuedBytes() > headroomBytes() / 8
                                && !capacity.fits(
                                        held(), new Capacity.Usage(0, headroomBytes() / 2 + 2 * STEP_BYTES))));
    }

    /** Whether evicting every key would make room for a write. */
    boolean couldKeep(long pageBytes, long heapBytes) {
        Capacity.Usage withoutData = new Capacity.Usage(0, held().heapBytes() - memory.heapBytes());
        return capacity.fits(withoutData, new Capacity.Usage(pageBytes, heapBytes + headroomBytes() + STEP_BYTES));
    }

    public static long weightOf(Request request) {
        return request.byteCount() + (long) BYTES_PER_WORD * request.count();
    }

    /** What it takes to pass a write of this size on. */
    public long effectBytes(long requestBytes) {
        return journal.areWanted() ? COPIES_OF_EFFECT * requestBytes : 0;
    }

    public long featureBytes() {
        long bytes = snapshot.queuedBytes();
        for (LongSupplier feature : features) {
            bytes += feature.getAsLong();
        }
        return bytes;
    }

    long heldBytes() {
        return memory.pageBytes() + changingHeapBytes();
    }

    /** What the host allowed does not hold for long, since others use memory too. */
    public void review() {
        forKeeping.allowedBytes = Long.MIN_VALUE;
        forBegun.allowedBytes = Long.MIN_VALUE;
        forWork.allowedBytes = Long.MIN_VALUE;
        reserveAllowedBytes = Long.MIN_VALUE;
        capacity.giveBack(held());
    }

    private long headroomBytes() {
        return Math.min(MAX_HEADROOM_BYTES, capacity.heapBytes() / 8);
    }

    private long changingHeapBytes() {
        long forEffects = journal.areWanted() ? journal.memoryBytes() + effectBytes(journal.unitBytes()) : 0;
        return memory.heapBytes() + clients.totalBytes() + accountBytes + forEffects;
    }

    private Capacity.Usage held() {
        return new Capacity.Usage(memory.pageBytes(), changingHeapBytes() + featureBytes());
    }

    private final class Ceiling {
        private final int quartersLeft;
        private long allowedBytes = Long.MIN_VALUE;

        /** It leaves so many quarters of the headroom. */
        Ceiling(int quartersLeft) {
            this.quartersLeft = quartersLeft;
        }

        boolean admits(long pageBytes, long heapBytes) {
            return heldBytes() + pageBytes + heapBytes <= allowedBytes || renew(pageBytes, heapBytes);
        }

        private boolean renew(long pageBytes, long heapBytes) {
            Capacity.Usage wanted =
                    new Capacity.Usage(pageBytes, heapBytes + headroomBytes() / 4 * quartersLeft + STEP_BYTES);
            boolean fits = capacity.fits(held(), wanted)
                    || (capacity.collectGarbage(held()) && capacity.fits(held(), wanted))
                    || fitsOnceClientsGiveWay(wanted);
            if (!fits || (quartersLeft > 0 && memory.hasRunOutOfPages())) {
                return false;
            }
            allowedBytes = heldBytes() + Math.min(0, pageBytes) + Math.min(0, heapBytes) + STEP_BYTES;
            return true;
        }

        /** No client is dropped for a request that would not fit anyway. */
        private boolean fitsOnceClientsGiveWay(Capacity.Usage wanted) {
            long spareBytes = clients.spareBytes();
            if (spareBytes == 0
                    || !capacity.fits(
                            new Capacity.Usage(held().pageBytes(), held().heapBytes() - spareBytes), wanted)) {
                return false;
            }
            clients.giveWay();
            return capacity.fits(held(), wanted);
        }
    }
}
