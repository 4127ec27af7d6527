package dev.lapse.replication;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.Engine;
import dev.lapse.persistence.Persistence;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.persistence.ReplicationState;
import dev.lapse.replication.primary.ReplicaWaits;
import dev.lapse.replication.primary.Replicas;
import dev.lapse.replication.primary.SyncCommands;
import dev.lapse.replication.replica.Upstream;
import dev.lapse.replication.stream.Context;
import dev.lapse.replication.stream.History;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The way in to this package, and the one place where a node changes its role. */
public final class Replication {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);

    private final Engine engine;
    private final Context context;
    private final History history;
    private final Upstream upstream;
    private final Replicas replicas;
    private final ReplicaWaits waits;
    private final Failover failover;
    private final ReplicationReport report;

    public Replication(Engine engine, Persistence persistence) {
        this.engine = engine;
        context = Context.of(engine, persistence);
        history = context.history();
        upstream = new Upstream(context);
        replicas = new Replicas(context);
        waits = new ReplicaWaits(context, replicas);
        failover = new Failover(context, replicas, upstream, this);
        report = new ReplicationReport(context, replicas, upstream, failover);

        RoleCommands role = new RoleCommands(context, upstream, failover, this);
        role.declare();
        new SyncCommands(context, replicas, role).declare();
        waits.install();
        failover.install();
        report.install();
        upstream.onStop(() -> replicas.dropAll("this replica has stopped following its own primary"));
        persistence.useReplication(new Saved());
        engine.config().get(ReplicationSettings.REPLICAOF).ifPresent(this::follow);
    }

    /** On the engine's thread. */
    public ReplicationStatus status() {
        return report.status();
    }

    public void follow(PrimaryAddress primary) {
        LOG.info("Becoming a replica of {}", primary);
        history.stopRecordingEffects();
        upstream.follow(primary);
        if (!engine.keyspace().isReplica()) {
            engine.blocking().demote(primary);
            waits.demote();
        }
        noteRole(Optional.of(primary));
    }

    public void promote() {
        LOG.info("Becoming a primary at offset {}", history.offset());
        upstream.unfollow();
        if (history.isKept() && !engine.keyspace().hasLocalWrites()) {
            goOnUnderNewId();
        } else {
            // Its siblings lack what its own clients wrote, so they cannot just resume.
            history.forget();
        }
        noteRole(Optional.empty());
    }

    private void goOnUnderNewId() {
        history.forkAs(engine.randomId());
        history.recordEffects();
    }

    private void noteRole(Optional<PrimaryAddress> primary) {
        engine.keyspace().setReplica(primary.isPresent());
        engine.config().set(ReplicationSettings.REPLICAOF, primary);
        replicas.admitWritesIfFollowed();
    }

    /** Replication as the files and a shutdown see it. */
    private final class Saved implements ReplicationState {
        @Override
        public @Nullable ReplicationPosition position() {
            return history.position();
        }

        @Override
        public void loaded(@Nullable ReplicationPosition position) {
            context.spools().removeLeftovers();
            if (position != null) {
                history.restartAt(position);
                if (upstream.address() == null) {
                    goOnUnderNewId();
                }
            }
        }

        @Override
        public int replicasDurableAt(long offset) {
            return replicas.durableAt(offset);
        }

        @Override
        public void requestAcknowledgements() {
            replicas.requestAcknowledgements();
        }

        @Override
        public boolean replicasHaveCaughtUp() {
            return replicas.haveCaughtUp();
        }
    }
}
