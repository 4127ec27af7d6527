package dev.lapse.command.stream;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.journal.Effect;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.PendingEntries;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamConsumer;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One command's deliveries and claims in a consumer group.
 *
 * <p>They depend on the clock, so they go to the log and the replicas as their outcomes: a forced {@code XCLAIM} with
 * the time and count for each entry that became pending, {@code XACK} for each that ceased to be, and {@code XGROUP}
 * for a position or a new consumer that no claim has carried.
 */
final class GroupEdit {
    private static final int BYTES_PER_CLAIM = 1024;

    final StreamValue stream;
    final ConsumerGroup group;

    private final Call call;
    private final Bytes key;
    private @Nullable StreamConsumer unsentConsumer;
    private boolean unsentPosition;
    private boolean changed;

    private GroupEdit(Call call, Bytes key, StreamValue stream, ConsumerGroup group) {
        this.call = call;
        this.key = key;
        this.stream = stream;
        this.group = group;
    }

    static GroupEdit open(Call call, Bytes key, Bytes name, String errorContext) {
        StreamValue stream = call.db().editOrCreate(key, ValueType.STREAM);
        ConsumerGroup group = existingGroup(stream, key, name, errorContext);
        call.noEffect();
        return new GroupEdit(call, key, stream, group);
    }

    static ConsumerGroup existingGroup(StreamValue stream, Bytes key, Bytes name, String errorContext) {
        ConsumerGroup group = stream.group(name);
        if (group == null) {
            throw new ErrorReply("NOGROUP No such key '" + key + "' or consumer group '" + name + "'" + errorContext);
        }
        return group;
    }

    /** Call it before any change. Each entry is copied, answered with, and passed on as a claim. */
    void claimRoomFor(long entries) {
        call.claimGrowth();
        call.claimWork(stream, entries);
        call.claimWork(Math.min(entries, stream.length()) * BYTES_PER_CLAIM);
    }

    /** About how many entries a read will yield. */
    long estimateDelivery(boolean wantsNew, long limit) {
        return Math.min(
                limit,
                wantsNew
                        ? stream.estimateAfter(group.lastDeliveredId())
                        : group.pending().size());
    }

    /** The consumer, which is created if need be and counts as seen now. */
    StreamConsumer visitAs(Bytes name) {
        StreamConsumer consumer = group.consumer(name);
        if (consumer == null) {
            consumer = group.createConsumer(name, call.now());
            unsentConsumer = consumer;
            changed = true;
            call.db().announce(EventClass.STREAM, "xgroup-createconsumer", key);
        }
        consumer.setSeenTimeMillis(call.now());
        return consumer;
    }

    List<StreamEntry> deliverNew(Bytes name, long limit, boolean needsAcknowledgement) {
        StreamConsumer consumer = visitAs(name);
        List<StreamEntry> entries = stream.after(group.lastDeliveredId(), limit);
        for (StreamEntry entry : entries) {
            group.advanceTo(entry.id());
            if (needsAcknowledgement) {
                claim(entry.id(), consumer, call.now(), 1);
            }
            // A claim carries the id but not the count of entries read.
            unsentPosition = true;
            changed = true;
        }
        return entries;
    }

    /** Up to {@code limit} pending entries that have been idle so long and are still in the stream, longest idle first. */
    List<PendingEntry> idleEntries(long minIdleMillis, long limit) {
        List<PendingEntry> idle = new ArrayList<>();
        for (int rank = 0; rank < group.pending().size() && idle.size() < limit; rank++) {
            PendingEntry pending = requireNonNull(group.pending(group.longestIdle(rank)));
            if (!pending.isClaimable(minIdleMillis, call.now())) {
                break;
            }
            if (stream.contains(pending.id())) {
                idle.add(pending);
            }
        }
        return idle;
    }

    /** At most how many {@link #idleEntries} there are. */
    long estimateIdle(long minIdleMillis, long limit) {
        return Math.min(limit, group.countIdleSince(call.now() - minIdleMillis));
    }

    /** When more entries may have been idle so long. */
    long millisUntilIdle(long minIdleMillis) {
        int rank = group.countIdleSince(call.now() - minIdleMillis);
        return rank == group.pending().size()
                ? minIdleMillis
                : minIdleMillis
                        - requireNonNull(group.pending(group.longestIdle(rank))).idleMillis(call.now());
    }

    /** Gives one of the {@link #idleEntries} to the consumer. */
    StreamEntry takeOver(PendingEntry pending, Bytes name) {
        claim(pending.id(), visitAs(name), call.now(), pending.nextDeliveryCount());
        return requireNonNull(stream.get(pending.id()));
    }

    /** The consumer's pending entries after the id. Those that are no longer in the stream have no fields. */
    List<StreamEntry> redeliver(Bytes name, StreamId after, long limit) {
        StreamConsumer consumer = visitAs(name);
        List<StreamEntry> entries = new ArrayList<>();
        PendingEntry pending = next(consumer, after);
        for (; pending != null && entries.size() < limit; pending = next(consumer, pending.id())) {
            StreamEntry entry = stream.get(pending.id());
            if (entry != null) {
                send(group.assign(pending.id(), consumer, call.now(), pending.nextDeliveryCount()));
            }
            entries.add(entry == null ? new StreamEntry(pending.id(), List.of()) : entry);
        }
        return entries;
    }

    private static @Nullable PendingEntry next(StreamConsumer consumer, StreamId after) {
        PendingEntries pending = consumer.pending();
        int rank = pending.countUpTo(after);
        return rank < pending.size() ? pending.at(rank) : null;
    }

    void claim(StreamId id, StreamConsumer consumer, long deliveryTimeMillis, long deliveryCount) {
        consumer.setActiveTimeMillis(call.now());
        send(group.assign(id, consumer, deliveryTimeMillis, deliveryCount));
        changed = true;
    }

    /** Forgets a pending entry that is no longer in the stream. */
    void abandon(StreamId id) {
        if (group.acknowledge(id)) {
            inGroup(call.effect("XACK")).add(id.toBytes());
            changed = true;
        }
    }

    /** Moves the group's position, but never backwards. */
    void skipTo(StreamId id) {
        if (id.isAfter(group.lastDeliveredId())) {
            group.moveTo(id, group.entriesRead());
            unsentPosition = true;
            changed = true;
        }
    }

    void finish() {
        if (unsentConsumer != null) {
            inGroup(call.effect("XGROUP").add("CREATECONSUMER")).add(unsentConsumer.name());
        }
        if (unsentPosition) {
            inGroup(call.effect("XGROUP").add("SETID"))
                    .add(group.lastDeliveredId().toBytes())
                    .add("ENTRIESREAD")
                    .add(group.entriesRead());
        }
        if (changed) {
            call.db().storeUnnoticed(key, stream);
        }
    }

    private void send(PendingEntry entry) {
        unsentConsumer = null;
        unsentPosition = false;
        if (call.keyspace().journal().areWanted()) {
            Effect claim = inGroup(call.effect("XCLAIM")).add(entry.ownerName());
            claim.add(0).add(entry.id().toBytes());
            claim.add("TIME").add(entry.deliveryTimeMillis()).add("RETRYCOUNT").add(entry.deliveryCount());
            claim.add("FORCE")
                    .add("JUSTID")
                    .add("LASTID")
                    .add(group.lastDeliveredId().toBytes());
        }
    }

    private Effect inGroup(Effect effect) {
        return effect.add(key).add(group.name());
    }
}
