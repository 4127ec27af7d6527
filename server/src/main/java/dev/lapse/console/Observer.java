package dev.lapse.console;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.stream.FeedTrimmer;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.console.Figures.Keys;
import dev.lapse.console.Figures.Tally;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.KeyspaceStats;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.replication.ReplicationStatus;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Reads the figures off the engine, on its thread, without walking any keys. */
final class Observer {
    private static final long MINUTE_MILLIS = TimeUnit.MINUTES.toMillis(1);
    private static final long HOUR_MILLIS = TimeUnit.HOURS.toMillis(1);

    private final Engine engine;
    private final Supplier<ReplicationStatus> replication;
    private final long startNanos;

    /** A database that empties goes on being reported, so that its last job ends in a zero and not in a gap. */
    private final BitSet everUsed = new BitSet();

    Observer(Engine engine, Supplier<ReplicationStatus> replication) {
        this.engine = engine;
        this.replication = replication;
        this.startNanos = engine.host().clock().nanos();
        everUsed.set(0);
    }

    Figures figuresFor(Visitor visitor) {
        List<Keys> databases = databases().stream()
                .map(keys -> visitor.mayCountPrefixes(keys.database()) ? keys : keys.withoutPrefixes())
                .toList();
        List<Bytes> prefixes = visitor.mayCountPrefixes(0) ? prefixes() : null;
        return new Figures(server(), memory(), activity(), replication.get(), prefixes, databases);
    }

    List<Keys> databases() {
        for (int index = 0; index < engine.keyspace().databaseCount(); index++) {
            ReportedCounts counts = engine.keyspace().database(index).counts();
            if (!everUsed.get(index) && counts.live() + counts.ghosts() > 0) {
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

    Readiness readiness() {
        if (stands(Obstacle.LOADING)) {
            return Readiness.LOADING;
        }
        if (stands(Obstacle.STALE)) {
            return Readiness.STALE;
        }
        ReplicationStatus.Link link = replication.get().link();
        return link != null && link.downSeconds() < 0 ? Readiness.UNSYNCED : Readiness.READY;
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
                readiness(),
                stands(Obstacle.DISK_FAILING));
    }

    private Figures.Memory memory() {
        return new Figures.Memory(
                engine.memoryBytes(),
                engine.reclaimer().usedBytes(),
                engine.config().get(ExpirySettings.MAXMEMORY),
                FeedTrimmer.holders(engine.keyspace(), engine.config()));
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
