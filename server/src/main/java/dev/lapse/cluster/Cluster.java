package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.Persistence;
import dev.lapse.quorum.Quorum;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The way in to this package. It makes a quorum a shard. */
public final class Cluster {
    private static final long REVIEW_MILLIS = 100;

    /** What the classes that change a shard work with. */
    record Parts(
            Engine engine,
            Persistence persistence,
            Quorum quorum,
            Shard shard,
            Changes changes,
            Neighbours neighbours,
            Routing routing) {}

    private final Engine engine;

    private final Shard shard;
    private final Changes changes;
    private final Neighbours neighbours;
    private final Routing routing;
    private final Mover mover;
    private final Imports imports;
    private final Topology topology;
    private final ClusterCommands commands;

    public Cluster(Engine engine, Persistence persistence, Quorum quorum) {
        this.engine = engine;

        shard = new Shard(engine, persistence.spools(), quorum);
        changes = new Changes(engine.keyspace().role(), quorum);
        neighbours = new Neighbours(engine.host(), engine.config(), shard);
        routing = new Routing(engine, quorum, shard, changes, neighbours);
        Parts parts = new Parts(engine, persistence, quorum, shard, changes, neighbours, routing);
        mover = new Mover(parts);
        imports = new Imports(shard, changes, neighbours, engine.reclaimer());
        topology = new Topology(parts, mover);
        commands = new ClusterCommands(parts);

        Family cluster =
                engine.commands().family(Group.SERVER).container("cluster", "Tells of the cluster, and changes it.");
        topology.declare(engine.commands().family(Group.CONNECTION), cluster);
        commands.declare(cluster, imports);
        quorum.share(shard);
        engine.dispatcher().routeWith(routing);
        engine.budget().countBuffers(mover::heldBytes);
        shard.onChange(changes::applied);
        shard.onChange(routing::reconsider);
        shard.onChange(routing::redirectListeners);
        engine.keyspace().role().onChange(this::followRole);
        engine.chores().add(this::work);
        engine.timers().every(REVIEW_MILLIS, this::review);
        engine.timers().every(Neighbours.EXCHANGE_MILLIS, neighbours::exchange);
        engine.lifecycle().onClose(this::close);
    }

    /** On the engine's thread. Null while this member has no data. */
    public @Nullable ClusterStatus status() {
        ShardState state = shard.state();
        if (state == null) {
            return null;
        }
        SlotMap map = topology.map();
        List<Bytes> prefixes = engine.config().get(ExpirySettings.COUNTED_PREFIXES);
        List<ClusterStatus.Shard> shards = map.shards().stream()
                .map(each -> {
                    boolean own = each.id().equals(state.id());
                    Report report =
                            own ? Report.of(state, engine.keyspace(), prefixes) : neighbours.reportOf(each.id());
                    Map<Bytes, Long> byPrefix = new LinkedHashMap<>();
                    for (Bytes prefix : prefixes) {
                        Long count =
                                report == null ? null : report.liveByPrefix().get(Report.nameOf(prefix));
                        if (count != null) {
                            byPrefix.put(prefix, count);
                        }
                    }
                    int size = each.members().size();
                    return new ClusterStatus.Shard(
                            each.id(),
                            own,
                            each.primary(),
                            size,
                            size - each.down().size(),
                            map.slotsOf(each.id()),
                            report == null ? null : report.live(),
                            byPrefix);
                })
                .toList();
        ShardState.Move move = state.move();
        return new ClusterStatus(
                shards, move == null ? null : move.slots(), move != null && move.released() ? 100 : mover.percentage());
    }

    private long work(TimeSlice slice) {
        neighbours.poll();
        commands.poll();
        changes.advance();
        mover.advance();
        changes.advance();
        return shard.work(slice);
    }

    private void followRole() {
        if (engine.keyspace().isReplica()) {
            changes.abandon();
            mover.stop();
            routing.resume();
        }
        engine.timers().after(0, this::review);
    }

    private void review() {
        routing.reconsider();
        if (!engine.keyspace().isReplica() && changes.isIdle()) {
            changes.make(this::news, error -> {});
        }
    }

    /** What the log lacks: of this shard's members, of the other shards, or of an import that was given up. */
    private @Nullable Change news() {
        ShardState state = shard.requireState();
        SlotMap map = topology.map();
        return map.equals(state.map()) && shard.isLogged() ? imports.dropIfGivenUp() : Change.of(state.with(map));
    }

    private void close() {
        mover.stop();
        neighbours.close();
        shard.drop();
    }
}
