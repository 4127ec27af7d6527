package dev.lapse.replication.primary;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.rdb.Dialect;
import dev.lapse.replication.stream.Context;
import dev.lapse.replication.stream.History;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The replicas that follow this node, which may itself be a replica. */
public final class Replicas {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);
    private static final Bytes PING = Bytes.of("*1\r\n$4\r\nPING\r\n");
    private static final Bytes GETACK = Bytes.of("*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n");

    private final Context context;
    private final Engine engine;
    private final History history;
    private final List<Replica> connected = new ArrayList<>();
    private final Map<Dialect, FullSync> latestSyncs = new EnumMap<>(Dialect.class);
    private boolean acknowledgementsWanted;
    private long secondsSincePing;
    private long secondsUnfollowed;

    public Replicas(Context context) {
        this.context = context;
        this.engine = context.engine();
        this.history = context.history();
        history.onNewId(() -> dropAll("it has to learn a new replication id"));
        engine.timers().every(1000, this::tick);
        engine.commitPoint().addSender(this::feed);
        engine.keyspace().role().onChange(this::admitWritesIfFollowed);
        engine.lifecycle().onClose(() -> connected.forEach(Replica::leaveSync));
        engine.config().watch(ReplicationSettings.MIN_REPLICAS_TO_WRITE, count -> admitWritesIfFollowed());
        engine.config().watch(ReplicationSettings.MIN_REPLICAS_MAX_LAG, seconds -> admitWritesIfFollowed());
    }

    public Stream<Replica> all() {
        return connected.stream().filter(replica -> !replica.isClosed());
    }

    public void dropAll(String reason) {
        connected.forEach(replica -> replica.drop(reason));
    }

    /** The request goes out at the end of the turn, behind all of its writes. */
    public void requestAcknowledgements() {
        acknowledgementsWanted = !connected.isEmpty();
    }

    int reached(long offset) {
        return (int) all().filter(replica -> replica.hasAcknowledged(offset)).count();
    }

    int durableAt(long offset) {
        return (int) all().filter(replica -> replica.isDurableAt(offset)).count();
    }

    public boolean hasCaughtUp(Replica replica) {
        return !acknowledgementsWanted && replica.hasAcknowledged(history.offset());
    }

    public boolean haveCaughtUp() {
        return all().filter(Replica::acknowledges).allMatch(this::hasCaughtUp);
    }

    private void admitWritesIfFollowed() {
        boolean tooFew = demandsReplicas()
                && !engine.keyspace().isReplica()
                && current() < context.setting(ReplicationSettings.MIN_REPLICAS_TO_WRITE);
        if (tooFew != (engine.obstacles().errorOf(Obstacle.TOO_FEW_REPLICAS) != null)) {
            engine.obstacles()
                    .set(Obstacle.TOO_FEW_REPLICAS, tooFew ? "NOREPLICAS Not enough good replicas to write." : null);
        }
    }

    public void describe(Info.Fields fields) {
        List<Replica> replicas = all().toList();
        fields.add("connected_slaves", replicas.size());
        if (demandsReplicas()) {
            fields.add("min_slaves_good_slaves", current());
        }
        for (int i = 0; i < replicas.size(); i++) {
            fields.add("slave" + i, replicas.get(i).describe());
        }
    }

    void resume(Client client, long offset) {
        Replica replica = admit(client);
        LOG.info("The replica at {} resumes, {} bytes behind", replica, history.offset() - offset);
        context.stats().partialSyncs++;
        replica.resumeFrom(offset);
    }

    void syncInFull(Client client) {
        Replica replica = admit(client);
        LOG.info("The replica at {} gets a full sync", replica);
        context.stats().fullSyncs++;
        ReplicaOptions options = ReplicaOptions.of(client);
        FullSync sync = latestSyncs.get(options.dialect);
        if (sync == null || !sync.canServe(options)) {
            sync = new FullSync(context, options);
            latestSyncs.put(options.dialect, sync);
        }
        replica.await(sync);
    }

    private Replica admit(Client client) {
        client.becomeReplica();
        Replica replica = new Replica(context, client);
        client.attachment(Replica.class, () -> replica);
        connected.add(replica);
        client.onClose(() -> {
            LOG.info("The replica at {} has gone", replica);
            connected.remove(replica);
            replica.leaveSync();
        });
        return replica;
    }

    /** A sender, so no replica hears of a write before the log has taken it. */
    private void feed() {
        if (acknowledgementsWanted) {
            acknowledgementsWanted = false;
            history.addOwn(GETACK);
        }
        if (!context.role().isInQuorum()) {
            history.collectEffects();
        }
        long neededOffset = history.backlog().end() - context.setting(ReplicationSettings.REPL_BACKLOG_SIZE);
        for (int i = 0; i < connected.size(); i++) {
            Replica replica = connected.get(i);
            if (!replica.isClosed() && replica.feed()) {
                engine.host().workers().wake();
            }
            neededOffset = Math.min(neededOffset, replica.neededOffset());
        }
        history.backlog().dropBefore(neededOffset);
        admitWritesIfFollowed();
    }

    private void tick() {
        connected.forEach(Replica::tick);
        // Any member of a quorum may have replicas, and the primary pings them all.
        if (connected.isEmpty() && !context.role().isInQuorum()) {
            forgetHistoryIfUnused();
        } else {
            secondsUnfollowed = 0;
            pingIfDue();
        }
    }

    /** A failover and a shutdown wait for the replicas to reach an offset, which must stand still. */
    private void pingIfDue() {
        boolean ending =
                engine.pause().isFor(Pause.Reason.FAILOVER) || engine.pause().isFor(Pause.Reason.SHUTDOWN);
        if (!ending && ++secondsSincePing >= context.setting(ReplicationSettings.REPL_PING_REPLICA_PERIOD)) {
            secondsSincePing = 0;
            history.addOwn(PING);
        }
    }

    /** A replica keeps its backlog for its siblings, in case it is promoted. */
    private void forgetHistoryIfUnused() {
        long ttlSeconds = context.setting(ReplicationSettings.REPL_BACKLOG_TTL);
        secondsUnfollowed = history.isKept() && !engine.keyspace().isReplica() ? secondsUnfollowed + 1 : 0;
        if (ttlSeconds > 0 && secondsUnfollowed > ttlSeconds) {
            LOG.info("Freeing the replication backlog after {} seconds without replicas", ttlSeconds);
            history.forget();
        }
    }

    private boolean demandsReplicas() {
        return context.setting(ReplicationSettings.MIN_REPLICAS_TO_WRITE) > 0
                && context.setting(ReplicationSettings.MIN_REPLICAS_MAX_LAG) > 0;
    }

    private long current() {
        int maxLagSeconds = context.setting(ReplicationSettings.MIN_REPLICAS_MAX_LAG);
        return all().filter(replica -> replica.acknowledges() && replica.lagSeconds() <= maxLagSeconds)
                .count();
    }
}
