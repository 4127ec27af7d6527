package dev.lapse.acl;

import dev.lapse.acl.Denial.Reason;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.AccessSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.report.Info;
import dev.lapse.resp.Reply;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** The recent refusals that {@code ACL LOG} shows, newest first, and the counts of them all for {@code INFO}. */
public final class Refusals {
    private static final long MERGE_WITHIN_MILLIS = 60_000;
    private static final int MERGE_AMONG_ENTRIES = 10;

    /** A refused key may be as long as any argument, and must not stay in memory whole. */
    private static final int MAX_OBJECT_BYTES = 1024;

    enum Context {
        TOPLEVEL,
        MULTI,
        LUA;

        static Context of(Client client) {
            if (client.kind() == Client.Kind.SCRIPT) {
                return LUA;
            }
            return client.transaction() == null ? TOPLEVEL : MULTI;
        }
    }

    private record Subject(Reason reason, Context context, Bytes object, Bytes user) {}

    private record Entry(Subject subject, long id, long createdMillis, long count, long updatedMillis, String client) {}

    private final Engine engine;
    private final Function<Client, String> describeClient;
    private final Deque<Entry> entries = new ArrayDeque<>();
    private final Map<Reason, Long> counts = new EnumMap<>(Reason.class);
    private long nextId;

    Refusals(Engine engine, Function<Client, String> describeClient) {
        this.engine = engine;
        this.describeClient = describeClient;
        engine.stats().onReset(counts::clear);
        engine.info()
                .add(
                        Info.Section.STATS,
                        fields -> fields.add("acl_access_denied_auth", count(Reason.AUTH))
                                .add("acl_access_denied_cmd", count(Reason.COMMAND))
                                .add("acl_access_denied_key", count(Reason.KEY))
                                .add("acl_access_denied_channel", count(Reason.CHANNEL))
                                .add("acl_access_denied_db", count(Reason.DATABASE)));
    }

    private long count(Reason reason) {
        return counts.getOrDefault(reason, 0L);
    }

    void record(Client client, Reason reason, Context context, Bytes object, Bytes user) {
        // A script's stand-in has no address to report.
        Client caller = client.kind() == Client.Kind.SCRIPT ? engine.runner().currentClient() : null;
        record(describeClient.apply(caller == null ? client : caller), reason, context, object, user);
    }

    void record(String client, Reason reason, Context context, Bytes object, Bytes user) {
        counts.merge(reason, 1L, Long::sum);
        Bytes kept = object.limit(MAX_OBJECT_BYTES).copy();
        Subject subject = new Subject(reason, context, kept, user.copy());
        long nowMillis = engine.keyspace().now();
        Entry earlier = entries.stream()
                .limit(MERGE_AMONG_ENTRIES)
                .filter(entry -> entry.subject.equals(subject)
                        && Math.abs(nowMillis - entry.updatedMillis) <= MERGE_WITHIN_MILLIS)
                .findFirst()
                .orElse(null);
        if (earlier == null) {
            entries.addFirst(new Entry(subject, nextId++, nowMillis, 1, nowMillis, client));
        } else {
            entries.remove(earlier);
            entries.addFirst(
                    new Entry(subject, earlier.id, earlier.createdMillis, earlier.count + 1, nowMillis, client));
        }
        while (entries.size() > engine.config().get(AccessSettings.ACLLOG_MAX_LEN)) {
            entries.removeLast();
        }
    }

    public void clear() {
        entries.clear();
    }

    public void report(Reply reply, long limit) {
        reply.array(Math.min(limit, entries.size()));
        entries.stream().limit(limit).forEach(entry -> report(reply, entry));
    }

    private void report(Reply reply, Entry entry) {
        Subject subject = entry.subject;
        reply.map(10).bulk("count").integer(entry.count);
        reply.bulk("reason").bulk(subject.reason.spelling());
        reply.bulk("context").bulk(subject.context.name().toLowerCase(Locale.ROOT));
        reply.bulk("object").bulk(subject.object);
        reply.bulk("username").bulk(subject.user);
        reply.bulk("age-seconds").decimal((engine.keyspace().now() - entry.updatedMillis) / 1000.0);
        reply.bulk("client-info").bulk(entry.client);
        reply.bulk("entry-id").integer(entry.id);
        reply.bulk("timestamp-created").integer(entry.createdMillis);
        reply.bulk("timestamp-last-updated").integer(entry.updatedMillis);
    }
}
