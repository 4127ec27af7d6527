package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.EventClass;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.report.Info;
import dev.lapse.journal.Effect;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.loop.TimeSlice;
import dev.lapse.value.ValueType;
import dev.lapse.value.stream.ConsumerGroup;
import dev.lapse.value.stream.StreamId;
import dev.lapse.value.stream.StreamValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the expiry feed to its size, but never trims an entry that a consumer group has yet to acknowledge. */
public final class FeedTrimmer {
    private static final Logger LOG = LoggerFactory.getLogger(FeedTrimmer.class);
    private static final int ENTRIES_PER_STEP = 1024;
    private static final long REVIEW_MILLIS = 100;

    /** A group that keeps a database's feed above its size, and what the feed then holds. */
    public record Holder(int database, Bytes group, long bytes) {}

    private final Keyspace keyspace;
    private final Config config;
    private Set<Integer> heldDatabases = Set.of();
    private boolean reviewDue;
    private long trimmedEntries;

    private FeedTrimmer(Keyspace keyspace, Config config) {
        this.keyspace = keyspace;
        this.config = config;
    }

    static FeedTrimmer install(Engine engine) {
        FeedTrimmer trimmer = new FeedTrimmer(engine.keyspace(), engine.config());
        engine.timers().every(REVIEW_MILLIS, () -> trimmer.reviewDue = isOn(engine.config()));
        engine.chores().add(trimmer::review);
        engine.info().add(Info.Section.EXPIRY, trimmer::describe);
        engine.stats().onReset(() -> trimmer.trimmedEntries = 0);
        return trimmer;
    }

    public static List<Holder> holders(Keyspace keyspace, Config config) {
        List<Holder> holders = new ArrayList<>();
        long maxBytes = config.get(ExpirySettings.EXPIRY_FEED_MAX_BYTES);
        for (int index = 0; isOn(config) && index < keyspace.databaseCount(); index++) {
            if (keyspace.database(index).peek(keyspace.feedKey()) instanceof StreamValue feed
                    && feed.canTrimToBytes(maxBytes, StreamId.MAX)
                    && !feed.canTrimToBytes(maxBytes, firstUnacknowledgedId(feed))) {
                holders.add(new Holder(index, slowestGroup(feed).orElseThrow().name(), feed.memoryBytes()));
            }
        }
        return holders;
    }

    /** Removes some of the entries that may go, and returns how many. */
    long trim(StreamValue feed) {
        long trimmed = feed.blockBytes() <= maxBytes()
                ? 0
                : feed.trimToBytes(maxBytes(), firstUnacknowledgedId(feed), ENTRIES_PER_STEP);
        trimmedEntries += trimmed;
        return trimmed;
    }

    /** What has been acknowledged since the last expiry would otherwise stay until the next. */
    private long review(TimeSlice slice) {
        if (!reviewDue || keyspace.isReplica() || keyspace.areRemovalsHeld()) {
            return TimeSlice.IDLE;
        }
        for (int index = 0; index < keyspace.databaseCount(); index++) {
            while (trimSome(keyspace.database(index))) {
                if (slice.isOver()) {
                    return 0;
                }
            }
        }
        reviewDue = false;
        logNewHolders();
        return TimeSlice.IDLE;
    }

    private boolean trimSome(Database database) {
        if (!(database.peek(keyspace.feedKey()) instanceof StreamValue found)
                || !found.canTrimToBytes(maxBytes(), firstUnacknowledgedId(found))) {
            return false;
        }
        keyspace.journal().beginUnit();
        StreamValue feed = database.editOrCreate(keyspace.feedKey(), ValueType.STREAM);
        trim(feed);
        database.save(keyspace.feedKey(), feed, EventClass.STREAM, "xtrim");
        Effect effect = keyspace.journal().removalIn(database.index());
        effect.add("XTRIM").add(keyspace.feedKey()).add("MAXLEN").add("=").add(feed.length());
        keyspace.journal().endUnit();
        return true;
    }

    private void logNewHolders() {
        List<Holder> holders = holders(keyspace, config);
        for (Holder holder : holders) {
            if (!heldDatabases.contains(holder.database)) {
                LOG.warn(
                        "{} of database {} is past expiry-feed-max-bytes: the group {} has yet to acknowledge its oldest entries",
                        keyspace.feedKey(),
                        holder.database,
                        holder.group.quoted());
            }
        }
        heldDatabases = holders.stream().map(Holder::database).collect(Collectors.toSet());
    }

    private void describe(Info.Fields fields) {
        fields.add("expiry_feed_entries_trimmed", trimmedEntries);
        for (Holder holder : holders(keyspace, config)) {
            fields.add(
                    "expiry_feed_held_db" + holder.database,
                    "bytes=" + holder.bytes + ",group=" + holder.group.quoted());
        }
    }

    private long maxBytes() {
        return config.get(ExpirySettings.EXPIRY_FEED_MAX_BYTES);
    }

    private static boolean isOn(Config config) {
        return !config.get(ExpirySettings.EXPIRY_FEED_PREFIXES).isEmpty();
    }

    private static StreamId firstUnacknowledgedId(StreamValue feed) {
        return slowestGroup(feed).map(ConsumerGroup::firstUnacknowledgedId).orElse(StreamId.MAX);
    }

    private static Optional<ConsumerGroup> slowestGroup(StreamValue feed) {
        return feed.groups().stream().min(Comparator.comparing(ConsumerGroup::firstUnacknowledgedId));
    }
}
