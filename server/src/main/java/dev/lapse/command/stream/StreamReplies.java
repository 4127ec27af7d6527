package dev.lapse.command.stream;

import dev.lapse.resp.Reply;
import dev.lapse.value.stream.PendingEntry;
import dev.lapse.value.stream.StreamEntry;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes stream entries. */
final class StreamReplies {
    /** A long range is decoded a page at a time, so that only its reply takes memory. */
    private static final int PAGE_ENTRIES = 1024;

    private StreamReplies() {}

    /** An entry, or nil for null. One without fields stands for an entry that has been removed. */
    static void entry(Reply reply, @Nullable StreamEntry entry) {
        if (entry == null) {
            reply.nil();
        } else if (entry.fieldsAndValues().isEmpty()) {
            reply.array(2).bulk(entry.id().toBytes()).nilArray();
        } else {
            reply.array(2).bulk(entry.id().toBytes()).bulks(entry.fieldsAndValues());
        }
    }

    static void entries(Reply reply, List<StreamEntry> entries) {
        reply.array(entries.size());
        entries.forEach(entry -> entry(reply, entry));
    }

    /** Each with its idle time and earlier deliveries. The claimed ones come first, and the others have zeros. */
    static void claimedEntries(Reply reply, List<StreamEntry> entries, List<PendingEntry> claimed, long now) {
        reply.array(entries.size());
        for (int i = 0; i < entries.size(); i++) {
            reply.array(4)
                    .bulk(entries.get(i).id().toBytes())
                    .bulks(entries.get(i).fieldsAndValues());
            reply.integer(i < claimed.size() ? claimed.get(i).idleMillis(now) : 0);
            reply.integer(i < claimed.size() ? claimed.get(i).deliveryCount() : 0);
        }
    }

    static void ids(Reply reply, List<StreamId> ids) {
        reply.array(ids.size());
        ids.forEach(id -> reply.bulk(id.toBytes()));
    }

    /** Up to {@code limit} entries, going from one id towards the other, both included. */
    static void range(Reply reply, StreamValue stream, StreamId from, StreamId to, long limit, boolean backwards) {
        int mark = reply.beginArray();
        long count = 0;
        StreamId next = from;
        while (count < limit) {
            long wanted = Math.min(PAGE_ENTRIES, limit - count);
            List<StreamEntry> page = backwards ? stream.reverseRange(to, next, wanted) : stream.range(next, to, wanted);
            page.forEach(entry -> entry(reply, entry));
            count += page.size();
            StreamId last =
                    page.size() < wanted ? to : page.get(page.size() - 1).id();
            if (last.equals(to)) {
                break;
            }
            next = backwards ? last.previous() : last.next();
        }
        reply.endArray(mark, count);
    }
}
