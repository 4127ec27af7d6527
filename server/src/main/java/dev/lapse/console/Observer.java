package dev.lapse.console;

import dev.lapse.bytes.Bytes;
import dev.lapse.cluster.Cluster;
import dev.lapse.cluster.ClusterStatus;
import dev.lapse.command.stream.FeedTrimmer;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ServerSettings;
import dev.lapse.console.Figures.Keys;
import dev.lapse.console.Figures.Tally;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.KeyspaceStats;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.quorum.Quorum;
import dev.lapse.quorum.QuorumStatus;
import dev.lapse.replication.ReplicationStatus;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the figures off the engine, on its thread, without walking any keys. */
final class Observer {
    private static final long MINUTE_MILLIS = TimeUnit.MINUTES.toMillis(1);
    private static final long HOUR_MILLIS = TimeUnit.HOURS.toMillis(1);

    private final Engine engine;
    private final Supplier<ReplicationStatus> replication;
    private final @Nullable Quorum quorum;
    private final @Nullable Cluster cluster;
    private final long startNanos;

    /** A database that empties goes on being reported, so that its last job ends in a zero and not in a gap. */
    private final BitSet everUsed = new BitSet();

    Observer(
            Engine engine,
            Supplier<ReplicationStatus> replication,
            @Nullable Quorum quorum,
            @Nullable Cluster cluster) {
        this.cluster = cluster;
        this.quorum = quorum;
        this.engine = engine;
        this.replication = replication;
        this.startNanos = engine.host().clock().nanos();
        everUsed.set(0);
    }

    /** With a trouble, it leaves the data out. */
    Figures figuresFor(Visitor visitor, @Nullable String trouble) {
        List<Keys> databases = trouble != null
                ? List.of()
                : databases().stream()
                        .map(keys -> visitor.mayCountPrefixes(keys.database()) ? keys : keys.withoutPrefixes())
                        .toList();
        List<Bytes> prefixes = visitor.mayCountPrefixes(0) ? prefixes() : null;
        QuorumStatus status = quorum == null ? null : quorum.status();
        ClusterStatus shards = cluster == null || trouble != null ? null : cluster.status();
        return new Figures(
                server(),
                memory(trouble == null),
                activity(),
                replicationBeside(status),
                status,
                shards == null ? null : new ClusterFigures(shards),
                trouble,
                prefixes,
                databases);
    }

    List<Keys> databases() {
        for (int index = 0; index < engine.keyspace().databaseCount(); index++) {
            if (engine.keyspace().database(index).counts().stored() > 0) {
                everUsed.set(index);
            }
        }
        return everUsed.stream()
                .mapToObj(index -> keysOf(engine.keyspace().database(index)))
                .toList();
    }

    long uptimeMillis() {
        return TimeUnit.NANOSECONDS.toMillis(engine.host().clock().nanos() - startNanos);
    }

    boolean isCurrent() {
        ReplicationStatus.Link link = replication.get().link();
        return !stands(Obstacle.LOADING) && (link == null || link.staleCause() == null);
    }

    boolean isPrimary() {
        return !engine.keyspace().isReplica();
    }

    Readiness readiness() {
        if (stands(Obstacle.LOADING)) {
            return Readiness.LOADING;
        }
        if (quorum != null) {
            return quorum.trouble() == null ? Readiness.READY : Readiness.MASTERDOWN;
        }
        if (stands(Obstacle.STALE)) {
            return Readiness.STALE;
        }
        ReplicationStatus.Link link = replication.get().link();
        return link != null && link.downSeconds() < 0 ? Readiness.UNSYNCED : Readiness.READY;
    }

    /** Clients are shown the members as a primary and its replicas. Here that would report each fault twice. */
    private ReplicationStatus replicationBeside(@Nullable QuorumStatus status) {
        ReplicationStatus all = replication.get();
        if (status == null) {
            return all;
        }
        List<PrimaryAddress> members = status.members().stream()
                .map(member -> member.address().forClients())
                .toList();
        List<ReplicationStatus.Follower> replicas = all.replicas().stream()
                .filter(replica -> !members.contains(replica.address()))
                .toList();
        return new ReplicationStatus(all.offset(), all.clockOffsetMillis(), all.clockSource(), null, replicas);
    }

    private Keys keysOf(Database database) {
        ReportedCounts counts = database.counts();
        Map<Bytes, Tally> byPrefix = new LinkedHashMap<>();
        // Asking during a recount would finish it on the spot, with every client waiting.
        List<Bytes> prefixes = counts.isRecounting() ? List.of() : prefixes();
        for (int position = 0; position < prefixes.size(); position++) {
            byPrefix.put(prefixes.get(position), tallyUnder(position, counts));
        }
        Tally all = new Tally(
                counts.live(), counts.ghosts(), counts.dyingWithin(MINUTE_MILLIS), counts.dyingWithin(HOUR_MILLIS));
        return new Keys(database.index(), all, counts.ghostBytes(), counts.oldestGhostAgeMillis(), byPrefix);
    }

    private static Tally tallyUnder(int position, ReportedCounts counts) {
        return new Tally(
                counts.liveUnderPrefix(position),
                counts.ghostsUnderPrefix(position),
                counts.dyingUnderPrefixWithin(position, MINUTE_MILLIS),
                counts.dyingUnderPrefixWithin(position, HOUR_MILLIS));
    }

    private List<Bytes> prefixes() {
        return engine.config().get(ExpirySettings.COUNTED_PREFIXES);
    }

    private Figures.Server server() {
        return new Figures.Server(
                engine.runId(),
                engine.config().get(ServerSettings.PORT),
                engine.config().get(ExpirySettings.EXPIRY_MODE).toString(),
                engine.keyspace().now(),
                uptimeMillis(),
                isPrimary(),
                readiness(),
                stands(Obstacle.DISK_FAILING));
    }

    private Figures.Memory memory(boolean withFeeds) {
        return new Figures.Memory(
                engine.memoryBytes(),
                engine.reclaimer().usedBytes(),
                engine.config().get(ExpirySettings.MAXMEMORY),
                withFeeds ? FeedTrimmer.holders(engine.keyspace(), engine.config()) : List.of());
    }

    private Figures.Activity activity() {
        KeyspaceStats stats = engine.keyspace().stats();
        long clients = engine.clients().all().stream()
                .filter(client -> !client.isClosed() && client.kind() != Client.Kind.REPLICA)
                .count();
        return new Figures.Activity(
                clients, engine.stats().commands, stats.expiredKeys, stats.evictedKeys, stats.expiryLagMillis.copy());
    }

    private boolean stands(Obstacle obstacle) {
        return engine.obstacles().errorOf(obstacle) != null;
    }
}
