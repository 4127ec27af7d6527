package dev.lapse.engine;

import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import dev.lapse.keyspace.Eviction;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.Slice;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes room before a command changes anything, or refuses it. There is one limit, the lower of {@code maxmemory} and
 * what the {@link MemoryBudget} allows, and the eviction policy applies to either.
 */
public final class MemoryGuard {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryGuard.class);
    private static final long EVICTION_NANOS = 500_000;

    private final Engine engine;
    private final Config config;
    private final Keyspace keyspace;
    private final MemoryBudget budget;
    private final Eviction eviction;
    private final Slice commandSlice;
    private long limitBytes;
    private boolean exhausted;

    /** A write went ahead before there was room to keep it, and the rest is to be made in the background. */
    private boolean owesRoom;

    private boolean warned;

    MemoryGuard(Engine engine) {
        this.engine = engine;
        this.config = engine.config();
        this.keyspace = engine.keyspace();
        this.budget = engine.budget();
        this.eviction = new Eviction(keyspace);
        this.commandSlice = new Slice(engine.host().clock());
        config.watch(ExpirySettings.MAXMEMORY, bytes -> limitBytes = bytes);
        config.watch(ExpirySettings.MAXMEMORY_PROCESS, this::limitProcess);
    }

    /** What counts against {@code maxmemory}. */
    public long usedBytes() {
        return keyspace.memory().usedBytes() + Engine.BASE_BYTES;
    }

    /** What {@code used_memory} says. Buffers do not count for {@code maxmemory}: evictions would only fill them. */
    public long totalBytes() {
        return usedBytes()
                + budget.featureBytes()
                + keyspace.effects().memoryBytes()
                + engine.clients().all().stream().mapToLong(Client::memoryBytes).sum();
    }

    public boolean isOverLimit() {
        return limitBytes > 0 && usedBytes() > limitBytes && !leavesEvictionToPrimary();
    }

    public ErrorReply refusal() {
        return new ErrorReply("OOM command not allowed when used memory > 'maxmemory'.");
    }

    /** Evicts for a moment if need be. Returns false if memory is over {@code maxmemory} and nothing more may go. */
    boolean makeRoom() {
        exhausted = isOverLimit() && mayEvict() && !evict(commandSlice.lasting(EVICTION_NANOS));
        return !exhausted;
    }

    /** Whether no room could be made under {@code maxmemory} for the request that was admitted last. */
    public boolean isExhausted() {
        return exhausted;
    }

    /**
     * Makes room for a write, a script or a transaction, or throws {@code -OOM}. No one can tell what a script will do,
     * so it is let in all the same, to be judged by {@link WholeUnits}.
     */
    void admitWrite(Client client, Command command, Request request, boolean queueing) {
        if (holdWritesIfPressed()) {
            return;
        }
        Transaction transaction = queueing || !command.has(Flag.COMPOUND) ? null : client.transaction;
        long bytes = transaction == null ? MemoryBudget.weightOf(request) : transaction.bytes();
        long effectBytes = budget.effectBytes(bytes);
        int declared = transaction == null ? command.flags() : transaction.declaredFlags();
        boolean admitted;
        if (Flag.DENYOOM.isIn(declared) || Flag.COMPOUND.isIn(declared)) {
            admitted = makeRoomToKeep(bytes, effectBytes) || !Flag.DENYOOM.isIn(declared);
            admitted &= transaction == null || transaction.isReversible() || budget.hasReserve();
        } else {
            admitted = effectBytes < Call.NOTABLE_BYTES || budget.hasRoomToWork(effectBytes);
        }
        if (!admitted) {
            throw MemoryBudget.refusal();
        }
    }

    /** Goes on with what was too long for one command to wait for. */
    long work(Slice slice) {
        holdWritesIfPressed();
        while (owesRoom) {
            owesRoom = !budget.hasRoomToKeep(0, 0) && freeSome(true);
            if (slice.isOver()) {
                return 0;
            }
        }
        return isOverLimit() && mayEvict() && evict(slice) && isOverLimit() ? 0 : Slice.IDLE;
    }

    /** Whether the request that was admitted last may add to the data. */
    boolean mayKeep(long bytes) {
        return owesRoom || budget.hasRoomToKeep(bytes, budget.effectBytes(bytes));
    }

    /** No key may go in the middle of a command. Under an eviction policy one that fits for now is paid for later. */
    boolean mayGrowBy(long bytes) {
        if (budget.hasRoomToKeep(bytes, 0)) {
            return true;
        }
        boolean affordable = isEvicting() && budget.hasRoomToGoOn(bytes, 0);
        owesRoom |= affordable;
        return affordable;
    }

    private boolean isEvicting() {
        return config.get(ExpirySettings.MAXMEMORY_POLICY) != EvictionPolicy.NOEVICTION;
    }

    private boolean makeRoomToKeep(long bytes, long effectBytes) {
        if (budget.hasRoomToKeep(bytes, effectBytes)) {
            return true;
        }

        boolean worthEvicting = budget.couldKeep(bytes, effectBytes);
        Slice slice = commandSlice.lasting(EVICTION_NANOS);
        while (freeSome(worthEvicting)) {
            if (budget.hasRoomToKeep(bytes, effectBytes)) {
                return true;
            }
            if (slice.isOver() && worthEvicting && isEvicting() && budget.hasRoomToGoOn(bytes, effectBytes)) {
                owesRoom = true;
                return true;
            }
        }
        if (!warned) {
            warned = true;
            LOG.warn("Refusing writes that do not fit in memory: the server holds {} bytes", budget.heldBytes());
        }
        return false;
    }

    /** A key goes only when no page can be had by compaction. */
    private boolean freeSome(boolean mayRemoveKeys) {
        return !engine.isBusy()
                && (keyspace.squeeze()
                        || (mayRemoveKeys && mayEvict() && !leavesEvictionToPrimary() && eviction.removeOne()));
    }

    private boolean holdWritesIfPressed() {
        boolean pressed = budget.isPressedBySnapshot();
        if (pressed) {
            engine.pause().begin(Pause.Reason.SNAPSHOT, Pause.Scope.WRITES);
        } else if (engine.pause().isFor(Pause.Reason.SNAPSHOT)) {
            engine.pause().end(Pause.Reason.SNAPSHOT);
        }
        return pressed;
    }

    private void limitProcess(long bytes) {
        try {
            engine.host().capacity().limitProcessTo(bytes);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("maxmemory-process " + e.getMessage(), e);
        }
        budget.review();
    }

    private boolean leavesEvictionToPrimary() {
        return keyspace.isReplica() && config.get(ExpirySettings.REPLICA_IGNORE_MAXMEMORY);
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
            keyspace.memory().chunks().collect();
        } while (isOverLimit() && !slice.isOver());
        return true;
    }
}
