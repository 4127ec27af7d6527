package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.keyspace.Actor;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.stream.PendingEntries;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamConsumer;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One run of {@code XCLAIM} or {@code XAUTOCLAIM}. */
final class Claim {
    private static final int DEFAULT_SCAN_COUNT = 100;
    private static final int LOOKS_PER_CLAIM = 10;
    private static final long MAX_SCAN_COUNT = Long.MAX_VALUE / 16;

    private final Call call;
    private final List<StreamEntry> claimed = new ArrayList<>();
    private final List<StreamId> abandoned = new ArrayList<>();
    private long minIdleMillis;
    private long deliveryTimeMillis;
    private long retryCount = -1;
    private StreamId lastId = StreamId.MIN;
    private boolean force;
    private boolean justIds;

    Claim(Call call) {
        this.call = call;
        this.deliveryTimeMillis = call.now();
    }

    void byId() {
        GroupEdit edit = GroupEdit.open(call, call.key(), call.arg(2), "");
        minIdleMillis = integer(4, "min-idle-time");
        List<StreamId> ids = new ArrayList<>();
        for (Bytes word : call.args(5)) {
            StreamId id = StreamIds.exactOrNull(word);
            if (id == null) {
                break;
            }
            ids.add(id);
        }
        for (Options options = new Options(call, 5 + ids.size()); options.hasMore(); ) {
            takeOption(options);
        }
        edit.claimRoomFor(ids.size());
        edit.skipTo(lastId);
        StreamConsumer consumer = edit.visitAs(call.arg(3));
        ids.forEach(id -> tryToClaim(edit, consumer, id));
        edit.finish();
        replyWithClaimed();
    }

    private void takeOption(Options options) {
        if (options.take("FORCE")) {
            force = true;
        } else if (options.take("JUSTID")) {
            justIds = true;
        } else if (options.take("IDLE", 1)) {
            deliverAt(call.now() - integer(options.value(), "IDLE option"));
        } else if (options.take("TIME", 1)) {
            deliverAt(integer(options.value(), "TIME option"));
        } else if (options.take("RETRYCOUNT", 1)) {
            retryCount = integer(options.value(), "RETRYCOUNT option");
        } else if (options.take("LASTID", 1)) {
            lastId = StreamIds.exact(call.arg(options.value()));
        } else {
            throw new ErrorReply("ERR Unrecognized XCLAIM option '" + call.arg(options.position()) + "'");
        }
    }

    /** A client's clock may be off, so an impossible time becomes now. The primary's is taken as it is. */
    private void deliverAt(long timeMillis) {
        boolean possible = timeMillis <= call.now() || call.keyspace().actor() == Actor.REPLAY;
        deliveryTimeMillis = timeMillis >= 0 && possible ? timeMillis : call.now();
    }

    private long integer(int at, String name) {
        try {
            return call.integer(at);
        } catch (ErrorReply notAnInteger) {
            throw new ErrorReply("ERR Invalid " + name + " argument for "
                    + call.command().name().toUpperCase(Locale.ROOT));
        }
    }

    void byScan() {
        minIdleMillis = integer(4, "min-idle-time");
        StreamId start = StreamIds.start(call.arg(5));
        long count = readScanOptions();
        GroupEdit edit = GroupEdit.open(call, call.key(), call.arg(2), "");
        edit.claimRoomFor(Math.min(count, edit.group.pending().size()));
        StreamConsumer consumer = edit.visitAs(call.arg(3));
        PendingEntries pending = edit.group.pending();
        StreamId next = idAt(pending, pending.countBefore(start));
        long looks = count * LOOKS_PER_CLAIM;
        for (; next != null && looks > 0 && claimed.size() + abandoned.size() < count; looks--) {
            tryToClaim(edit, consumer, next);
            next = idAt(pending, pending.countUpTo(next));
        }
        edit.finish();
        call.reply().array(3).bulk((next == null ? StreamId.MIN : next).toBytes());
        replyWithClaimed();
        StreamReplies.ids(call.reply(), abandoned);
    }

    private static @Nullable StreamId idAt(PendingEntries pending, int rank) {
        return rank < pending.size() ? pending.idAt(rank) : null;
    }

    /** Returns the count. */
    private long readScanOptions() {
        long count = DEFAULT_SCAN_COUNT;
        for (Options options = new Options(call, 6); options.hasMore(); ) {
            switch (options.keyword()) {
                case "COUNT" -> count = call.integer(options.value(), 1, MAX_SCAN_COUNT, "ERR COUNT must be > 0");
                case "JUSTID" -> justIds = true;
                default -> throw ErrorReply.syntax();
            }
        }
        return count;
    }

    private void tryToClaim(GroupEdit edit, StreamConsumer consumer, StreamId id) {
        StreamEntry entry = edit.stream.get(id);
        PendingEntry pending = edit.group.pending(id);
        if (entry == null) {
            edit.abandon(id);
            abandoned.add(id);
        } else if (pending == null ? force : pending.isClaimable(minIdleMillis, call.now())) {
            PendingEntry before = pending == null ? new PendingEntry(id, null, 0, 1) : pending;
            long deliveries = justIds ? before.deliveryCount() : before.nextDeliveryCount();
            edit.claim(id, consumer, deliveryTimeMillis, retryCount >= 0 ? retryCount : deliveries);
            claimed.add(entry);
        }
    }

    private void replyWithClaimed() {
        if (justIds) {
            StreamReplies.ids(
                    call.reply(), claimed.stream().map(StreamEntry::id).toList());
        } else {
            StreamReplies.entries(call.reply(), claimed);
        }
    }
}
