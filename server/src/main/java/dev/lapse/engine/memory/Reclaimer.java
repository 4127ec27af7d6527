package dev.lapse.engine.memory;

import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.EvictionPolicy;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.table.Obstacles;
import dev.lapse.host.Capacity;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.eviction.Eviction;
import dev.lapse.loop.Host;
import dev.lapse.loop.TimeSlice;
import dev.lapse.resp.ErrorReply;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes room before a command changes anything, or refuses it. There is one limit, the lower of {@code maxmemory} and
 * what the {@link MemoryBudget} allows, and the eviction policy applies to either.
 */
public final class Reclaimer {
    /** The heap of an empty server, mostly its command table: measured as what each further one adds to a JVM. */
    public static final long BASE_BYTES = 500 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
    private static final long EVICTION_NANOS = 500_000;

    private static final long TOLERATED_LOOSE_BYTES = 512 * 1024;

    private final Capacity capacity;
    private final Obstacles obstacles;
    private final Config config;
    private final Keyspace keyspace;
    private final MemoryBudget budget;
    private final Eviction eviction;
    private final TimeSlice commandSlice;
    private long limitBytes;
    private boolean exhausted;

    /** A write went ahead before there was room to keep it, and the rest is to be made in the background. */
    private boolean owesRoom;

    /** The fewest loose bytes from the time that no room could be made for a script. Negative if it is worth trying. */
    private long leastLooseBytes = Long.MIN_VALUE;

    private boolean warned;

    public Reclaimer(Config config, Host host, Keyspace keyspace, MemoryBudget budget, Obstacles obstacles) {
        this.config = config;
        this.capacity = host.capacity();
        this.keyspace = keyspace;
        this.budget = budget;
        this.obstacles = obstacles;
        this.eviction = new Eviction(keyspace);
        this.commandSlice = new TimeSlice(host.clock());
        config.watch(ExpirySettings.MAXMEMORY, bytes -> limitBytes = bytes);
        config.watch(ExpirySettings.MAXMEMORY_PROCESS, this::limitProcess);
    }

    /** What counts against {@code maxmemory}. */
    public long usedBytes() {
        return keyspace.memory().usedBytes() + BASE_BYTES;
    }

    private boolean isOverLimit() {
        return limitBytes > 0 && usedBytes() > limitBytes && !leavesEvictionToPrimary();
    }

    public ErrorReply refusal() {
        return new ErrorReply("OOM command not allowed when used memory > 'maxmemory'.");
    }

    /** Evicts for a moment if need be. Returns false if memory is over {@code maxmemory} and nothing more may go. */
    public boolean makeRoom() {
        exhausted = isOverLimit() && mayEvict() && !evict(commandSlice.lasting(EVICTION_NANOS));
        return !exhausted;
    }

    /** Whether no room could be made under {@code maxmemory} for the request that was admitted last. */
    public boolean isExhausted() {
        return exhausted;
    }

    /** Goes on with what was too long for one command to wait for. */
    public long work(TimeSlice slice) {
        while (owesRoom) {
            owesRoom = !budget.hasRoomToKeep(0, 0) && freeSome(true);
            if (slice.isOver()) {
                return 0;
            }
        }
        return isOverLimit() && mayEvict() && evict(slice) && isOverLimit() ? 0 : TimeSlice.IDLE;
    }

    /** Whether the request that was admitted last may add to the data. */
    public boolean mayKeep(long bytes) {
        return owesRoom || budget.hasRoomToKeep(bytes, budget.effectBytes(bytes));
    }

    /** No key may go in the middle of a command. Under an eviction policy one that fits for now is paid for later. */
    public boolean mayGrowBy(long bytes) {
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

    /** Compacts, and evicts if the policy allows, until a write of this size fits. Returns false if it does not. */
    public boolean makeRoomToKeep(long bytes, long effectBytes) {
        if (budget.hasRoomToKeep(bytes, effectBytes)) {
            return true;
        }

        boolean worthEvicting = budget.couldKeep(bytes, effectBytes);
        TimeSlice slice = commandSlice.lasting(EVICTION_NANOS);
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

    /**
     * The same for a script, which runs with or without room. On a full server each one copies a chunk to a spare page, so
     * without an eviction policy that page is left alone until there is more to gain or a script is refused.
     */
    public void makeRoomInCase(long bytes, long effectBytes) {
        leastLooseBytes = Math.min(leastLooseBytes, looseBytes());
        if (isEvicting() || looseBytes() > leastLooseBytes + TOLERATED_LOOSE_BYTES) {
            leastLooseBytes = makeRoomToKeep(bytes, effectBytes) ? Long.MIN_VALUE : looseBytes();
        }
    }

    public void noteRefusal() {
        leastLooseBytes = Long.MIN_VALUE;
    }

    /** What the pages hold besides the data. */
    private long looseBytes() {
        return keyspace.memory().slackBytes() + keyspace.memory().transientBytes();
    }

    /** A key goes only when no page can be had by compaction. */
    private boolean freeSome(boolean mayRemoveKeys) {
        return !obstacles.isBusy()
                && (keyspace.squeeze()
                        || (mayRemoveKeys && mayEvict() && !leavesEvictionToPrimary() && eviction.removeOne()));
    }

    private void limitProcess(long bytes) {
        try {
            capacity.limitProcessTo(bytes);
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
        return !obstacles.isBusy() && !keyspace.areRemovalsHeld();
    }

    private boolean evict(TimeSlice slice) {
        do {
            if (!eviction.removeOne()) {
                return false;
            }
            keyspace.memory().chunks().collect();
        } while (isOverLimit() && !slice.isOver());
        return true;
    }
}
