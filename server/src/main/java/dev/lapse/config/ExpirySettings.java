package dev.lapse.config;

import static dev.lapse.config.Syntaxes.BINARY;
import static dev.lapse.config.Syntaxes.NATURAL;
import static dev.lapse.config.Syntaxes.SIZE;
import static dev.lapse.config.Syntaxes.YES_NO;
import static dev.lapse.config.Syntaxes.integer;
import static dev.lapse.config.Syntaxes.oneOf;
import static dev.lapse.config.Syntaxes.sizeFrom;

import dev.lapse.bytes.Bytes;
import java.util.List;

/** How keys leave: by their deadline, or to make room. */
public final class ExpirySettings {
    static final Section SECTION = new Section(1, "Expiry and memory");

    private static final Syntax<List<Bytes>> PREFIXES = new ListSyntax<>(BINARY, Bytes.EMPTY, "key prefixes");

    public static final Setting<ExpiryMode> EXPIRY_MODE = SECTION.add(
            "expiry-mode",
            oneOf(ExpiryMode.values()),
            ExpiryMode.EXACT,
            "How keys past their deadline are counted, hidden and removed.");
    public static final Setting<List<Bytes>> COUNTED_PREFIXES = SECTION.add(
            "counted-prefixes", PREFIXES, List.of(), "The prefixes that `KEYCOUNT` answers for. They may nest.");
    public static final Setting<List<Bytes>> EXPIRY_FEED_PREFIXES = SECTION.add(
            "expiry-feed-prefixes",
            PREFIXES,
            List.of(),
            "Keys whose expiry is recorded in the stream `__expired__` of their database.");
    public static final Setting<Long> EXPIRY_FEED_MAX_BYTES =
            SECTION.add("expiry-feed-max-bytes", sizeFrom(1), 64L << 20, "The size at which that stream is trimmed.");
    public static final Setting<Integer> ACTIVE_EXPIRE_EFFORT = SECTION.add(
            "active-expire-effort", integer(1, 10), 1, "How hard a primary samples in the Redis expiry modes.");
    public static final Setting<Boolean> LAZYFREE_LAZY_EXPIRE = SECTION.add(
            "lazyfree-lazy-expire", YES_NO, false, "Replicates and logs an expiry as `UNLINK` in place of `DEL`.");
    public static final Setting<Boolean> LAZYFREE_LAZY_EVICTION = SECTION.add(
            "lazyfree-lazy-eviction", YES_NO, false, "Replicates and logs an eviction as `UNLINK` in place of `DEL`.");
    public static final Setting<Boolean> LAZYFREE_LAZY_SERVER_DEL = SECTION.add(
            "lazyfree-lazy-server-del",
            YES_NO,
            false,
            "Replicates and logs a `RESTORE` or `SPOP` that only deletes its key as `UNLINK` in place of `DEL`.");
    public static final Setting<Long> MAXMEMORY =
            SECTION.add("maxmemory", SIZE, 0L, "The limit on `used_memory`; 0 sets none.");
    public static final Setting<Long> MAXMEMORY_PROCESS = SECTION.add(
            "maxmemory-process",
            SIZE,
            0L,
            "The memory that the whole process may use; 0 is the container's or machine's.");
    public static final Setting<EvictionPolicy> MAXMEMORY_POLICY = SECTION.add(
            "maxmemory-policy",
            oneOf(EvictionPolicy.values()),
            EvictionPolicy.NOEVICTION,
            "Which keys make room at the limit.");
    public static final Setting<Integer> MAXMEMORY_SAMPLES =
            SECTION.add("maxmemory-samples", integer(1, 64), 5, "The keys compared for each eviction.");
    public static final Setting<Integer> LFU_LOG_FACTOR =
            SECTION.add("lfu-log-factor", NATURAL, 10, "How slowly a key's use counter climbs.");
    public static final Setting<Integer> LFU_DECAY_TIME =
            SECTION.add("lfu-decay-time", NATURAL, 1, "Idle minutes that take one off that counter; 0 is never.");
    public static final Setting<Boolean> REPLICA_IGNORE_MAXMEMORY = SECTION.add(
            "replica-ignore-maxmemory slave-ignore-maxmemory",
            YES_NO,
            true,
            "A replica leaves eviction to its primary.");

    /** The stream that {@link #EXPIRY_FEED_PREFIXES} fills. Further shards of a cluster add a hash tag to the name. */
    public static final Bytes FEED_KEY = Bytes.of("__expired__");

    private ExpirySettings() {}
}
