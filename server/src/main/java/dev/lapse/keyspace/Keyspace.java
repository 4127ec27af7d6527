package dev.lapse.keyspace;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ExpiryMode;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.QuorumSettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.host.Clock;
import dev.lapse.journal.Journal;
import dev.lapse.keyspace.contents.DatabaseContents;
import dev.lapse.keyspace.contents.Dataset;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.contents.Savepoint;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.keyspace.expiry.ExactExpiry;
import dev.lapse.keyspace.expiry.Gate;
import dev.lapse.keyspace.expiry.Reaper;
import dev.lapse.keyspace.expiry.Sweeper;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.loop.TimeSlice;
import dev.lapse.store.KeyCounters;
import dev.lapse.store.Memory;
import dev.lapse.store.RecordStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's databases, with the circumstances that the rules of expiry depend on. It belongs to the engine's thread. */
public final class Keyspace {

    /** The wall clock can step, so no wait for a deadline is trusted for longer than this. */
    private static final long MAX_WAIT_MILLIS = 100;

    private static final int RECORDS_PER_MOVE = 64;

    public final Config config;
    public final Clock clock;
    public final RandomGenerator random;
    public final Gate gate = new Gate(this);
    public final Reaper reaper = new Reaper(this);

    private final Memory memory;
    private final Role role = new Role();
    private final Recency recency;
    private final Savepoint savepoint = new Savepoint();
    private final Journal journal = new Journal();
    private final KeyspaceStats stats = new KeyspaceStats();
    private final List<Database> databases = new ArrayList<>();
    private ExpiryMode mode = ExpiryMode.EXACT;
    private Sweeper sweeper = new ExactExpiry(this);
    private KeyObserver observer = new KeyObserver() {};
    private Timeline timeline;
    private Actor actor = Actor.READER;
    private @Nullable Snapshot snapshot;
    private Bytes feedKey = ExpirySettings.FEED_KEY;
    private long now;
    private long changes;
    private int removalHolds;

    private boolean readingLog;
    private boolean sweeping = true;
    private boolean hasLocalWrites;

    public Keyspace(Config config, Clock clock, RandomGenerator random, Memory memory) {
        this.config = config;
        this.clock = clock;
        this.random = random;
        this.memory = memory;

        this.recency = new Recency(config, random);
        this.timeline = Timeline.of(clock);
        for (int index = 0; index < config.get(ServerSettings.DATABASES); index++) {
            databases.add(new Database(this, index, newContents()));
        }
        config.watch(ExpirySettings.EXPIRY_MODE, chosen -> {
            mode = chosen;
            sweeper = Sweeper.of(chosen, this);
        });
        config.watch(ExpirySettings.COUNTED_PREFIXES, this::countPrefixes);
        role.onChange(() -> hasLocalWrites &= role.isReplica());
        readTime();
    }

    public void reportTo(KeyObserver observer) {
        this.observer = observer;
    }

    public Database database(int index) {
        return databases.get(index);
    }

    public int databaseCount() {
        return databases.size();
    }

    public Stream<Database> databases() {
        return databases.stream();
    }

    /** One of the counts, added up over the databases. */
    public long total(ToLongFunction<ReportedCounts> count) {
        return databases().map(Database::counts).mapToLong(count).sum();
    }

    public Savepoint savepoint() {
        return savepoint;
    }

    public Journal journal() {
        return journal;
    }

    public KeyspaceStats stats() {
        return stats;
    }

    public Memory memory() {
        return memory;
    }

    public Recency recency() {
        return recency;
    }

    public ExpiryMode mode() {
        return mode;
    }

    public Sweeper sweeper() {
        return sweeper;
    }

    /** The instant of the running command, transaction or script, in milliseconds. */
    public long now() {
        return now;
    }

    /** Moves {@link #now()} to the present. Never call it while a command is running. */
    public void readTime() {
        now = timeline.millis();
        recency.setNow(now);
    }

    public Timeline timeline() {
        return timeline;
    }

    public void useTimeline(Timeline timeline) {
        this.timeline = timeline;
    }

    public boolean isReplica() {
        return role.isReplica();
    }

    public Role role() {
        return role;
    }

    /** Whether a client has written to this replica since its data was last replaced. */
    public boolean hasLocalWrites() {
        return hasLocalWrites;
    }

    public Actor actor() {
        return actor;
    }

    public void actAs(Actor actor) {
        this.actor = actor;
    }

    /** Whether a command that sets this deadline should delete the key instead. Only a primary decides that. */
    public boolean isAlreadyOver(long deadline) {
        return deadline <= now && actor != Actor.REPLAY;
    }

    /** Whether a delete of something with this deadline is the primary's word that it has expired. */
    public boolean isExpiryByPrimary(long deadline) {
        return isReplica()
                && !readingLog
                && actor == Actor.REPLAY
                && mode.replicaAnnouncesExpiry()
                && deadline < timeline.latestMillis();
    }

    /** What the log holds has happened before, so nothing in it is an expiry now. */
    public void setReadingLog(boolean readingLog) {
        this.readingLog = readingLog;
    }

    /** Stops expiry and eviction, as while writes are paused or a log is replayed. Holds nest. */
    public void holdRemovals() {
        removalHolds++;
    }

    public void releaseRemovals() {
        removalHolds--;
    }

    public boolean areRemovalsHeld() {
        return removalHolds > 0;
    }

    /** Switches background expiry off or on. */
    public void setSweeping(boolean sweeping) {
        this.sweeping = sweeping;
    }

    /**
     * Sets what runs just before a primary removes a dead key, in one unit with the removal. A command may be halfway
     * through, so to write anything it has to use {@link Journal#beforeUnitEnds}. The entry holds until it returns.
     */
    public void beforeExpiry(@Nullable Consumer<Entry> hook) {
        reaper.beforeExpiry(hook);
    }

    /** How many changes commands have made, ever. Expiry and eviction are not counted. */
    public long changes() {
        return changes;
    }

    /** For a change that is not to a key. Writes through a {@link Database} count themselves. */
    public void countChange() {
        changes++;
        if (actor == Actor.WRITER) {
            noteOwnChange();
        }
    }

    public void flush(List<Database> emptied) {
        countChange();
        for (Database database : emptied) {
            if (database.counters().stored() > 0) {
                changes += database.counters().stored();
                DatabaseContents old = database.replaceContents(newContents());
                savepoint.whenKept(old::discard);
                savepoint.onRollBack(() -> database.replaceContents(old).discard());
            }
            Annex annex = database.annex;
            if (annex != null) {
                DatabaseContents old = annex.contents;
                annex.contents = newContents();
                savepoint.whenKept(old::discard);
                savepoint.onRollBack(() -> {
                    annex.contents.discard();
                    annex.contents = old;
                });
            }
        }
        observer.replaced(emptied);
    }

    public void swap(Database one, Database other) {
        Runnable exchange = () -> other.replaceContents(one.replaceContents(other.contents));
        exchange.run();
        savepoint.onRollBack(exchange);
        countChange();
        if (!one.equals(other)) {
            observer.replaced(List.of(one, other));
        }
    }

    public Dataset newDataset() {
        List<DatabaseContents> allContents =
                Stream.generate(this::newContents).limit(databases.size()).toList();
        return new Dataset(allContents, config.get(ExpirySettings.COUNTED_PREFIXES));
    }

    /** Replaces all data at once. */
    public void install(Dataset dataset) {
        for (Database database : databases) {
            database.allContents().forEach(DatabaseContents::discard);
            database.annex = null;
            database.replaceContents(dataset.allContents().get(database.index()));
        }
        if (!dataset.prefixes().equals(config.get(ExpirySettings.COUNTED_PREFIXES))) {
            countPrefixes(config.get(ExpirySettings.COUNTED_PREFIXES));
        }
        hasLocalWrites = false;
        observer.replaced(databases);
    }

    /** The earliest deadline of any stored key or field, or this time if there is none before it. */
    public long earliestDeadlineUpTo(long millis) {
        long earliest = millis;
        for (Database database : databases) {
            earliest = database.contents.earliestDeadlineUpTo(earliest);
            earliest = database.annex == null ? earliest : database.annex.earliestDeadlineUpTo(earliest);
        }
        return earliest;
    }

    public boolean hasFieldDeadlines() {
        return allContents().anyMatch(contents -> !contents.perishables.isEmpty());
    }

    /** Whether a snapshot is running, or a cancelled one is being wound up. There is one at a time. */
    public boolean isSnapshotting() {
        return snapshot != null && !snapshot.isComplete();
    }

    /** Whether keys that have arrived are still being merged. A snapshot would show them with another clock's deadlines. */
    public boolean isMerging() {
        Annex annex = databases.get(0).annex;
        return annex != null && !annex.isGathering();
    }

    /** The stream that expiries are recorded in, which is never evicted. */
    public Bytes feedKey() {
        return feedKey;
    }

    public void useFeedKey(Bytes key) {
        feedKey = key;
    }

    /** Starts a snapshot of this instant. Call it between commands, and not while {@link #isSnapshotting()}. */
    public Snapshot startSnapshot(Consumer<Entry> sink) {
        return startSnapshot(contents -> true, sink);
    }

    /** The same for a sink that wants only the keys of slots that are to leave. If they are gathered, it gets no others. */
    public Snapshot startSnapshotOfLeavingKeys(Consumer<Entry> sink) {
        Annex annex = databases.get(0).annex;
        if (annex == null || !annex.hasGathered()) {
            return startSnapshot(sink);
        }
        annex.gatherStrays(Integer.MAX_VALUE);
        return startSnapshot(annex.contents::equals, sink);
    }

    private Snapshot startSnapshot(Predicate<DatabaseContents> covered, Consumer<Entry> sink) {
        if (isSnapshotting()) {
            throw new IllegalStateException("a snapshot is already running");
        }
        snapshot = new Snapshot(databases, covered, sink);
        return snapshot;
    }

    /** Removes dead keys and fields, and returns the nanoseconds until there may be more. */
    public long sweep(TimeSlice slice) {
        if (!sweeping || areRemovalsHeld()) {
            return TimeSlice.IDLE;
        }
        actor = Actor.READER;
        Annex annex = isReplica() ? null : databases.get(0).annex;
        long waitNanos = annex == null
                ? TimeSlice.IDLE
                : annex.takeOverDue(now) ? 0 : nanosUntilPast(annex.earliestDeadlineUpTo(now + MAX_WAIT_MILLIS));
        return Math.min(waitNanos, Math.min(reaper.sweepFields(slice), sweeper.sweep(slice)));
    }

    /** Counts new prefixes, compacts sparse pages and winds up a cancelled snapshot. Returns whether work is left. */
    public boolean tidy(TimeSlice slice) {
        boolean more = true;
        while (more && !slice.isOver()) {
            more = snapshot != null && snapshot.isCancelled() && !snapshot.advance(256);
            for (Database database : databases) {
                for (DatabaseContents contents : database.allContents()) {
                    if (contents.store.counters().isRecounting()) {
                        contents.store.counters().recount(128);
                        more = true;
                    }
                }
                more |= database.contents.compact(RECORDS_PER_MOVE, false);
            }
            more |= memory.chunks().freeSome() || memory.chunks().compact(RECORDS_PER_MOVE, false);
        }
        return more;
    }

    /** Frees the chunks of values that are gone, and returns the nanoseconds until there are more. */
    public long freeGarbage(TimeSlice slice) {
        while (memory.chunks().freeSome()) {
            if (slice.isOver()) {
                return 0;
            }
        }
        return TimeSlice.IDLE;
    }

    /** A step towards giving back a page without losing a key, for a server that is short. False if there is none. */
    public boolean squeeze() {
        if (memory.chunks().freeSome() || memory.chunks().compact(RECORDS_PER_MOVE, true)) {
            return true;
        }
        for (Database database : databases) {
            if (database.contents.compact(RECORDS_PER_MOVE, true)) {
                return true;
            }
        }
        return false;
    }

    /** Gives all memory back. */
    public void close() {
        if (snapshot != null) {
            snapshot.abandon();
        }
        allContents().forEach(DatabaseContents::discard);
        memory.chunks().close();
    }

    private Stream<DatabaseContents> allContents() {
        return databases.stream().flatMap(database -> database.allContents().stream());
    }

    KeyObserver observer() {
        return observer;
    }

    /** Any change that a replica makes by itself, a mere removal too, takes its data off the primary's stream. */
    public void noteOwnChange() {
        hasLocalWrites |= isReplica();
    }

    int marksOfWriter() {
        if (!isReplica() || actor == Actor.REPLAY) {
            return 0;
        }
        hasLocalWrites = true;
        return RecordStore.LOCAL;
    }

    public long nanosUntilPast(long deadline) {
        if (deadline == RecordStore.NEVER) {
            return TimeSlice.IDLE;
        }
        if (deadline - now >= MAX_WAIT_MILLIS) {
            return TimeUnit.MILLISECONDS.toNanos(MAX_WAIT_MILLIS);
        }
        return Math.max(0, TimeUnit.MICROSECONDS.toNanos((deadline + 1) * 1000 - timeline.micros()));
    }

    DatabaseContents newContents() {
        DatabaseContents contents = new DatabaseContents(memory, savepoint);
        contents.store.counters().countPrefixes(config.get(ExpirySettings.COUNTED_PREFIXES));
        if (config.get(QuorumSettings.CLUSTER_ENABLED)) {
            contents.store.counters().countSlots();
        }
        return contents;
    }

    private void countPrefixes(List<Bytes> prefixes) {
        if (prefixes.size() > KeyCounters.MAX_PREFIXES) {
            throw new ConfigException("counted-prefixes takes at most " + KeyCounters.MAX_PREFIXES + " prefixes");
        }
        allContents().forEach(contents -> contents.store.counters().countPrefixes(prefixes));
    }
}
