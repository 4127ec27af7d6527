package dev.lapse.store;

import static dev.lapse.store.Arena.NONE;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Slot;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Answers how many of a store's keys there are, how many are due at an instant, and which is due first.
 *
 * <p>It also counts by prefix. New prefixes are counted by a cursor that moves through the table: a key belongs to the
 * counts from the moment that the cursor has passed its hash, so writes during the recount keep them right.
 */
public final class KeyCounters {
    public static final int MAX_PREFIXES = Long.SIZE - 1;

    private static final int IMPLIED_GROUP = 0;
    private static final int FIRST_PREFIX_GROUP = 1;

    private final Records records;
    private final Table table;
    private final Renewals replicated;
    private final Renewals local;
    private final UntimedRecords untimed;
    private final Scratch keyScratch = new Scratch();
    private Bytes[] prefixes = {};
    private long[] storedByPrefix = {};
    private long countedBelow = RecordStore.END;
    private int @Nullable [] storedBySlot;

    KeyCounters(
            Memory memory,
            Arena arena,
            Records records,
            Table table,
            Prefetcher prefetcher,
            IntToLongFunction weights) {
        this.records = records;
        this.table = table;
        this.untimed = new UntimedRecords(arena, records);
        DeadlineIndex.Measures measures = new DeadlineIndex.Measures() {
            @Override
            public long weight(int ref) {
                return weights.applyAsLong(ref);
            }

            @Override
            public long groups(int ref) {
                return groupsOf(ref, records.flags(ref));
            }
        };
        replicated = new Renewals(new DeadlineIndex(memory, records, measures), records, prefetcher);
        local = new Renewals(new DeadlineIndex(memory, records, measures), records, prefetcher);
    }

    public long stored() {
        return table.size();
    }

    public long timed() {
        return replicated.settled().size() + local.settled().size();
    }

    /** The keys with a deadline that were written to this replica. */
    public long timedLocally() {
        return local.settled().size();
    }

    public long dueBefore(long instant) {
        return replicated.settled().countBefore(instant) + local.settled().countBefore(instant);
    }

    public long bytesDueBefore(long instant) {
        return replicated.settled().weightBefore(instant) + local.settled().weightBefore(instant);
    }

    /** The keys that have a deadline of their own and are not due before the instant. */
    public long expiringFrom(long instant) {
        long implied = dueBefore(RecordStore.NEVER, IMPLIED_GROUP) - dueBefore(instant, IMPLIED_GROUP);
        return timed() - dueBefore(instant) - implied;
    }

    /** An estimate: it takes a key that is already due to have been due just now. */
    public long averageTimeLeftMillis(long now) {
        long living = timed() - dueBefore(now);
        double total =
                replicated.settled().deadlineSum() + local.settled().deadlineSum() - (double) now * (double) timed();
        return living == 0 ? 0 : Math.max(0, (long) (total / (double) living));
    }

    /** The keys under the prefix of this index that are not due. Valid once {@link #isRecounting()} is false. */
    public long liveUnderPrefix(int prefix, long now) {
        return storedByPrefix[prefix] - dueBefore(now, FIRST_PREFIX_GROUP + prefix);
    }

    /** The keys under the prefix of this index, due or not. Valid once {@link #isRecounting()} is false. */
    public long storedUnderPrefix(int prefix) {
        return storedByPrefix[prefix];
    }

    /**
     * Visits the records under the prefixes of these indexes that are due next from an instant on, in no order, looking
     * at about {@code effort} records. Valid once {@link #isRecounting()} is false.
     *
     * @return the deadline before which it has visited them all: {@link RecordStore#NEVER} at the end, and the instant itself
     *     if too many records are due in that millisecond
     */
    public long visitUnderPrefixes(List<Integer> indexes, long instant, int effort, IntConsumer visitor) {
        long groups = indexes.stream()
                .mapToLong(prefix -> 1L << (FIRST_PREFIX_GROUP + prefix))
                .reduce(0, (a, b) -> a | b);
        IntStream.Builder refs = IntStream.builder();
        long end = Math.min(
                replicated.settled().visitFrom(instant, groups, effort, refs),
                local.settled().visitFrom(instant, groups, effort, refs));
        refs.build().filter(ref -> records.deadline(ref) < end).forEach(visitor);
        return end;
    }

    /** No deadline is earlier. It is cheap, and exact just after {@link #first}. */
    public long earliestBound(boolean localOnly) {
        return Math.min(local.earliestBound(), localOnly ? RecordStore.NEVER : replicated.earliestBound());
    }

    /** The record with the earliest deadline, or {@link RecordStore#NONE}. */
    public int first(boolean localOnly) {
        int firstLocal = local.settled().first();
        int firstReplicated = localOnly ? NONE : replicated.settled().first();
        return firstReplicated == NONE || local.earliestBound() < replicated.earliestBound()
                ? firstLocal
                : firstReplicated;
    }

    public int randomTimed(RandomGenerator random) {
        boolean pickLocal = local.settled().size() > 0
                && random.nextLong(timed()) < local.settled().size();
        return (pickLocal ? local : replicated).settled().random(random);
    }

    /** A record that is not due, however few such there are, or {@link RecordStore#NONE}. */
    public int randomLive(long now, RandomGenerator random) {
        long live = stored() - dueBefore(now);
        if (live == 0) {
            return NONE;
        }
        long rank = random.nextLong(live);
        for (DeadlineIndex index : List.of(replicated.settled(), local.settled())) {
            long due = index.countBefore(now);
            if (rank < index.size() - due) {
                return index.near(due + rank, true);
            }
            rank -= index.size() - due;
        }
        return untimed.at(rank);
    }

    /** For an empty store. */
    public void countSlots() {
        storedBySlot = new int[Slot.COUNT];
    }

    /** Due or not. It is 0 unless {@link #countSlots} was called. */
    public int storedInSlot(int slot) {
        return storedBySlot == null ? 0 : storedBySlot[slot];
    }

    public void countPrefixes(List<Bytes> wanted) {
        replicated.settled().forgetGroups(FIRST_PREFIX_GROUP);
        local.settled().forgetGroups(FIRST_PREFIX_GROUP);
        prefixes = wanted.toArray(Bytes[]::new);
        storedByPrefix = new long[prefixes.length];
        countedBelow = prefixes.length == 0 || stored() == 0 ? RecordStore.END : 0;
    }

    public boolean isRecounting() {
        return countedBelow < RecordStore.END;
    }

    /** Counts about {@code limit} more keys under the new prefixes. */
    public void recount(int limit) {
        countedBelow = table.scan(countedBelow, limit, ref -> {
            long groups = matchingGroups(ref);
            addStored(groups, 1);
            if (groups != 0 && isTimed(ref)) {
                indexOf(ref).join(ref, groups);
            }
        });
    }

    void index(int ref) {
        if (isTimed(ref)) {
            indexOf(ref).add(ref);
        } else {
            untimed.count(ref, 1);
        }
    }

    /** Changes the deadline of a timed record. */
    void renew(int ref, int flags, long deadline, long weight) {
        renewalsFor(flags).renew(ref, deadline, weight, groupsOf(ref, flags));
    }

    void unindex(int ref) {
        if (isTimed(ref)) {
            indexOf(ref).remove(ref);
        } else {
            untimed.count(ref, -1);
        }
    }

    void countKey(int ref, int sign) {
        addStored(countedGroups(ref), sign);
        if (storedBySlot != null) {
            storedBySlot[Slot.of(keyScratch.key(records, ref))] += sign;
        }
    }

    void release() {
        replicated.release();
        local.release();
    }

    private long dueBefore(long instant, int group) {
        return replicated.settled().countBefore(instant, group)
                + local.settled().countBefore(instant, group);
    }

    private boolean isTimed(int ref) {
        return (records.flags(ref) & Records.TIMED) != 0;
    }

    private DeadlineIndex indexOf(int ref) {
        return renewalsFor(records.flags(ref)).settled();
    }

    private Renewals renewalsFor(int flags) {
        return (flags & Records.LOCAL) == 0 ? replicated : local;
    }

    private long groupsOf(int ref, int flags) {
        return ((flags & Records.IMPLIED) == 0 ? 0 : 1L << IMPLIED_GROUP) | countedGroups(ref);
    }

    private void addStored(long groups, int sign) {
        for (long rest = groups; rest != 0; rest &= rest - 1) {
            storedByPrefix[Long.numberOfTrailingZeros(rest) - FIRST_PREFIX_GROUP] += sign;
        }
    }

    private long countedGroups(int ref) {
        if (isRecounting()
                && Integer.toUnsignedLong(keyScratch.key(records, ref).hashCode()) >= countedBelow) {
            return 0;
        }
        return matchingGroups(ref);
    }

    private long matchingGroups(int ref) {
        long groups = 0;
        for (int prefix = 0; prefix < prefixes.length; prefix++) {
            groups |= records.hasPrefix(ref, prefixes[prefix]) ? 1L << (FIRST_PREFIX_GROUP + prefix) : 0;
        }
        return groups;
    }
}
