package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.EventClass;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import dev.lapse.value.stream.StreamValue.BlockLimits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records expiries in the stream {@code __expired__} of their database.
 *
 * <p>A key can expire in the middle of any command, even one that is deleting or renaming the feed, whose own effect is
 * not written yet. An entry added right then would reach the replicas in a different order. So an expiry is only noted
 * at first, and its entry is added as the last step of the unit, which leaves as one transaction with the delete.
 */
public final class ExpiryFeed {
    private static final Logger LOG = LoggerFactory.getLogger(ExpiryFeed.class);
    private static final int MAX_VALUE_BYTES = 64 * 1024;

    /** Trimming takes whole blocks, so under a small limit they have to be small too. */
    private static final int MIN_BLOCKS = 8;

    private static final Bytes KEY = Bytes.of("key");
    private static final Bytes DEADLINE = Bytes.of("deadline");
    private static final Bytes TYPE = Bytes.of("type");
    private static final Bytes VALUE = Bytes.of("value");

    private record Expiry(Database database, List<Bytes> fieldsAndValues) {}

    private final Keyspace keyspace;
    private final Queue<Expiry> noted = new ArrayDeque<>();
    private final boolean[] faultLogged;
    private final FeedTrimmer trimmer;
    private List<Bytes> prefixes = List.of();
    private long maxBytes;

    private long addedEntries;

    private long lostEntries;

    private ExpiryFeed(Keyspace keyspace, FeedTrimmer trimmer) {
        this.keyspace = keyspace;
        this.trimmer = trimmer;
        this.faultLogged = new boolean[keyspace.databaseCount()];
    }

    public static void install(Engine engine) {
        ExpiryFeed feed = new ExpiryFeed(engine.keyspace(), FeedTrimmer.install(engine));
        engine.config().watch(ExpirySettings.EXPIRY_FEED_PREFIXES, feed::usePrefixes);
        engine.config().watch(ExpirySettings.EXPIRY_FEED_MAX_BYTES, bytes -> feed.maxBytes = bytes);
        engine.info().add(Info.Section.EXPIRY, feed::describe);
        engine.stats().onReset(feed::resetCounters);
    }

    private void usePrefixes(List<Bytes> wanted) {
        prefixes = wanted;
        keyspace.beforeExpiry(wanted.isEmpty() ? null : this::note);
    }

    private void note(Entry entry) {
        Bytes key = entry.key();
        if (prefixes.stream().noneMatch(key::startsWith)) {
            return;
        }
        List<Bytes> fields = new ArrayList<>(8);
        Collections.addAll(fields, KEY, key.copy(), DEADLINE, Bytes.of(entry.effectiveDeadline()));
        Collections.addAll(fields, TYPE, Bytes.of(entry.type().name()));
        Bytes value = entry.type().equals(ValueType.STRING) ? entry.string(MAX_VALUE_BYTES + 1) : null;
        if (value != null && value.length() <= MAX_VALUE_BYTES) {
            Collections.addAll(fields, VALUE, value.copy());
        }
        if (noted.isEmpty()) {
            keyspace.journal().beforeUnitEnds(this::recordNoted);
        }
        noted.add(new Expiry(keyspace.database(entry.database()), fields));

        keyspace.savepoint().onRollBack(noted::clear);
    }

    /** The feed's own key may be dead, so the queue can grow while it is emptied. */
    private void recordNoted() {
        for (Expiry expiry = noted.poll(); expiry != null; expiry = noted.poll()) {
            // A transaction can make this node a replica after one of its commands has met a dead key.
            if (!keyspace.isReplica()) {
                record(expiry.database(), expiry.fieldsAndValues());
            }
        }
    }

    private void record(Database database, List<Bytes> fieldsAndValues) {
        String fault = faultIn(database);
        if (fault == null) {
            append(database, fieldsAndValues);
        }
        if (fault != null && !faultLogged[database.index()]) {
            LOG.warn(
                    "Expiries are not being recorded in {} of database {}: {}",
                    keyspace.feedKey(),
                    database.index(),
                    fault);
        }
        faultLogged[database.index()] = fault != null;
        lostEntries += fault == null ? 0 : 1;
    }

    private void append(Database database, List<Bytes> fieldsAndValues) {
        StreamValue stream = database.editOrCreate(keyspace.feedKey(), ValueType.STREAM);
        StreamId id = stream.nextId(keyspace.now());
        long blockBytes = Math.min(BlockLimits.DEFAULT.bytes(), 1 + maxBytes / MIN_BLOCKS);
        stream.append(id, fieldsAndValues, new BlockLimits(BlockLimits.DEFAULT.entries(), blockBytes));
        long trimmed = trimmer.trim(stream);
        database.save(keyspace.feedKey(), stream, EventClass.STREAM, "xadd");
        Effect effect =
                keyspace.journal().removalIn(database.index()).add("XADD").add(keyspace.feedKey());
        if (trimmed > 0) {
            effect.add("MAXLEN").add("=").add(stream.length());
        }
        effect.add(id.toBytes()).addAll(fieldsAndValues);
        if (trimmed > 0) {
            database.announce(EventClass.STREAM, "xtrim", keyspace.feedKey());
        }
        addedEntries++;
    }

    private @Nullable String faultIn(Database database) {
        Value value = database.peek(keyspace.feedKey());
        if (value instanceof StreamValue stream) {
            return stream.lastId().equals(StreamId.MAX) ? "out-of-ids" : null;
        }
        return value == null ? null : "wrong-type";
    }

    private void describe(Info.Fields fields) {
        fields.add("expiry_feed_status", status())
                .add("expiry_feed_key", keyspace.feedKey().toString())
                .add("expiry_feed_entries_added", addedEntries)
                .add("expiry_feed_entries_lost", lostEntries);
    }

    private String status() {
        if (prefixes.isEmpty()) {
            return "off";
        }
        if (keyspace.isReplica()) {
            return "inactive";
        }
        return keyspace.databases()
                .map(this::faultIn)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("active");
    }

    private void resetCounters() {
        addedEntries = 0;

        lostEntries = 0;
    }
}
