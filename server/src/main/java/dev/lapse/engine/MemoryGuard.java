package dev.lapse.engine;

import dev.lapse.config.Config;
import dev.lapse.config.ExpirySettings;
import dev.lapse.keyspace.Eviction;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Slice;
import dev.lapse.resp.ErrorReply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Keeps the data within {@code maxmemory}, before a command changes anything. */
public final class MemoryGuard {
    private static final long EVICTION_NANOS = 500_000;

    private final Engine engine;
    private final Config config;
    private final Keyspace keyspace;
    private final Eviction eviction;
    private final Slice commandSlice;
    private final List<LongSupplier> buffers = new ArrayList<>();
    private long limitBytes;
    private boolean exhausted;

    MemoryGuard(Engine engine) {
        this.engine = engine;
        this.config = engine.config();
        this.keyspace = engine.keyspace();
        this.eviction = new Eviction(keyspace);
        this.commandSlice = new Slice(engine.host().clock());
        config.watch(ExpirySettings.MAXMEMORY, bytes -> limitBytes = bytes);
    }

    /** What counts against {@code maxmemory}. */
    public long usedBytes() {
        return keyspace.memory().usedBytes() + Engine.BASE_BYTES;
    }

    /** Counts a feature's own buffers, such as the replication backlog, in {@code used_memory}. */
    public void countBuffers(LongSupplier bytes) {
        buffers.add(bytes);
    }

    /** They do not count against {@code maxmemory}: evicting keys would only fill them with deletes. */
    public long bufferBytes() {
        return featureBytes() + keyspace.effects().memoryBytes();
    }

    long featureBytes() {
        return buffers.stream().mapToLong(LongSupplier::getAsLong).sum();
    }

    /** What {@code used_memory} says: the data, the features' buffers and the clients'. */
    public long totalBytes() {
        return usedBytes()
                + bufferBytes()
                + engine.clients().all().stream().mapToLong(Client::memoryBytes).sum();
    }

    public boolean isOverLimit() {
        return limitBytes > 0
                && usedBytes() > limitBytes
                && !(keyspace.isReplica() && config.get(ExpirySettings.REPLICA_IGNORE_MAXMEMORY));
    }

    public ErrorReply refusal() {
        return new ErrorReply("OOM command not allowed when used memory > 'maxmemory'.");
    }

    /** Evicts for a moment if need be. Returns false if memory is over the limit and nothing more may go. */
    boolean makeRoom() {
        exhausted = isOverLimit() && mayEvict() && !evict(commandSlice.lasting(EVICTION_NANOS));
        return !exhausted;
    }

    /** Whether no room could be made for the request that was admitted last. */
    public boolean isExhausted() {
        return exhausted;
    }

    /** Goes on with an eviction that was too long for one command to wait for. */
    long work(Slice slice) {
        return isOverLimit() && mayEvict() && evict(slice) && isOverLimit() ? 0 : Slice.IDLE;
    }

    /** While it may not, writes wait or are refused for another reason. */
    private boolean mayEvict() {
        return !engine.isBusy() && !keyspace.areRemovalsHeld();
    }

    private boolean evict(Slice slice) {
        do {
            if (!eviction.removeOne()) {
                return false;
            }
        } while (isOverLimit() && !slice.isOver());
        return true;
    }
}
