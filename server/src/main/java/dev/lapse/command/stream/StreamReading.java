package dev.lapse.command.stream;

import static dev.lapse.value.ValueType.STREAM;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code XREAD} and {@code XREADGROUP}. */
final class StreamReading {
    /** A waiting claim looks again this often, since {@code XCLAIM} can age an entry without waking anyone. */
    private static final long CLAIM_POLL_MILLIS = 1000;

    /** What one stream contributes to the reply. */
    private record Found(Bytes key, Runnable writeEntries) {}

    private StreamReading() {}

    static void declare(Family family) {
        family.reads(
                        "xread [COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]",
                        "Returns the entries after the given ids, or waits for some.",
                        StreamReading::read)
                .with(Flag.BLOCKING)
                .keys(ReadRequest::findKeys);
        family.removes(
                        "xreadgroup GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle] [NOACK] STREAMS key [key ...] id [id ...]",
                        "Gives a consumer new entries or its own pending ones, or waits for some.",
                        StreamReading::readAsGroup)
                .with(Flag.BLOCKING)
                .keys(ReadRequest::findKeys);
    }

    private static void read(Call call) {
        ReadRequest request = new ReadRequest(call, false);
        List<Found> found = new ArrayList<>();
        List<StreamId> positions = new ArrayList<>();
        for (int i = 0; i < request.streamCount(); i++) {
            StreamValue stream = call.db().read(request.key(i), STREAM);
            StreamId seen = position(call.arg(request.idAt(i)), stream);
            positions.add(seen);
            if (stream != null && !stream.after(seen, 1).isEmpty()) {
                found.add(new Found(
                        request.key(i),
                        () -> StreamReplies.range(
                                call.reply(), stream, seen.next(), StreamId.MAX, request.limit, false)));
            }
        }
        for (int i = 0; found.isEmpty() && request.waits() && i < positions.size(); i++) {
            // For the retries, "$" has to go on meaning the end as it is now.
            if (StreamIds.isSymbol(call.arg(request.idAt(i)), '$')) {
                call.request().replace(request.idAt(i), positions.get(i).toBytes());
            }
        }
        finish(call.reply(), request, found, 0);
    }

    /** The id after which {@code XREAD} starts. */
    private static StreamId position(Bytes word, @Nullable StreamValue stream) {
        if (StreamIds.isSymbol(word, '$')) {
            return stream == null ? StreamId.MIN : stream.lastId();
        }
        if (StreamIds.isSymbol(word, '+')) {
            StreamEntry newest = stream == null ? null : stream.newest();
            return newest == null ? StreamId.MIN : newest.id().previous();
        }
        if (StreamIds.isSymbol(word, '>')) {
            throw new ErrorReply("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group>"
                    + " <consumer> option.");
        }
        return StreamIds.exact(word);
    }

    private static void readAsGroup(Call call) {
        ReadRequest request = new ReadRequest(call, true);
        List<GroupEdit> edits = new ArrayList<>();
        List<StreamId> positions = new ArrayList<>();
        for (int i = 0; i < request.streamCount(); i++) {
            edits.add(GroupEdit.open(call, request.key(i), request.group(), " in XREADGROUP with GROUP option"));
            positions.add(positionInGroup(call.arg(request.idAt(i))));
        }
        for (int i = 0; i < edits.size(); i++) {
            GroupEdit edit = edits.get(i);
            long idle = request.claims() ? edit.estimateIdle(request.minIdleMillis, request.limit) : 0;
            edit.claimRoomFor(idle + edit.estimateDelivery(positions.get(i).equals(StreamId.MAX), request.limit));
        }
        List<Found> found = new ArrayList<>();
        for (int i = 0; i < edits.size(); i++) {
            GroupEdit edit = edits.get(i);
            Runnable writeEntries = serve(call, request, edit, positions.get(i));
            edit.finish();
            if (writeEntries != null) {
                found.add(new Found(request.key(i), writeEntries));
            }
        }
        finish(call.reply(), request, found, found.isEmpty() && request.claims() ? retryMillis(request, edits) : 0);
    }

    /** Returns what writes one stream's entries, or null if it has none to give. */
    private static @Nullable Runnable serve(Call call, ReadRequest request, GroupEdit edit, StreamId position) {
        if (!position.equals(StreamId.MAX)) {
            List<StreamEntry> own = edit.redeliver(request.consumer(), position, request.limit);
            return () -> StreamReplies.entries(call.reply(), own);
        }
        List<PendingEntry> idle = request.claims() ? edit.idleEntries(request.minIdleMillis, request.limit) : List.of();
        List<StreamEntry> entries = new ArrayList<>();
        idle.forEach(pending -> entries.add(edit.takeOver(pending, request.consumer())));
        entries.addAll(edit.deliverNew(request.consumer(), request.limit - idle.size(), request.needsAcknowledgement));
        if (entries.isEmpty()) {
            return null;
        }
        return request.claims()
                ? () -> StreamReplies.claimedEntries(call.reply(), entries, idle, call.now())
                : () -> StreamReplies.entries(call.reply(), entries);
    }

    private static long retryMillis(ReadRequest request, List<GroupEdit> edits) {
        return edits.stream()
                .mapToLong(edit -> edit.millisUntilIdle(request.minIdleMillis))
                .filter(millis -> millis > 0)
                .reduce(CLAIM_POLL_MILLIS, Math::min);
    }

    /** The id after which a consumer's pending entries are wanted, or the highest id for new entries. */
    private static StreamId positionInGroup(Bytes word) {
        if (StreamIds.isSymbol(word, '$') || StreamIds.isSymbol(word, '+')) {
            throw new ErrorReply("ERR The " + word + " ID is meaningless in the context of XREADGROUP: you want to read"
                    + " the history of this consumer by specifying a proper ID, or use the > ID to get new messages."
                    + " The " + word + " ID would just return an empty result set.");
        }
        return StreamIds.isSymbol(word, '>') ? StreamId.MAX : StreamIds.exact(word);
    }

    private static void finish(Reply reply, ReadRequest request, List<Found> found, long retryMillis) {
        if (found.isEmpty()) {
            request.waitOrReplyNil(retryMillis);
            return;
        }
        // RESP2 has a list of pairs here, not the flat list that stands for other maps.
        if (reply.isResp3()) {
            reply.map(found.size());
        } else {
            reply.array(found.size());
        }
        for (Found stream : found) {
            (reply.isResp3() ? reply : reply.array(2)).bulk(stream.key());
            stream.writeEntries().run();
        }
    }
}
