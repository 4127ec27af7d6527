package dev.lapse.replication;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.Engine;
import dev.lapse.keyspace.Role;
import dev.lapse.persistence.Persistence;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.persistence.ReplicationState;
import dev.lapse.replication.primary.Replicas;
import dev.lapse.replication.primary.SyncCommands;
import dev.lapse.replication.primary.WaitCommands;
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
    private final Role role;
    private final Failover failover;
    private final ReplicationReport report;

    public Replication(Engine engine, Persistence persistence) {
        this.engine = engine;
        context = Context.of(engine, persistence);
        history = context.history();
        upstream = new Upstream(context);
        replicas = new Replicas(context);
        role = engine.keyspace().role();
        failover = new Failover(context, replicas, upstream, this);
        report = new ReplicationReport(context, replicas, upstream, failover);

        RoleCommands roleCommands = new RoleCommands(context, upstream, failover, this);
        roleCommands.declare();
        new SyncCommands(context, replicas, roleCommands).declare();
        new WaitCommands(engine.waits(), replicas, history, persistence).declare(engine.commands());
        failover.install();
        report.install();
        upstream.onStop(() -> replicas.dropAll("this replica has stopped following its own primary"));
        persistence.useReplication(new Saved());
        // The setting gives the first role, and from then on only shows the role to CONFIG GET and CONFIG REWRITE.
        role.onChange(() -> engine.config().set(ReplicationSettings.REPLICAOF, Optional.ofNullable(role.primary())));
        engine.config().get(ReplicationSettings.REPLICAOF).ifPresent(this::follow);
    }

    /** On the engine's thread. */
    public ReplicationStatus status() {
        return report.status();
    }

    public void follow(PrimaryAddress primary) {
        LOG.info("Becoming a replica of {}", primary);
        history.stopRecordingEffects();
        if (!role.isReplica()) {
            engine.blocking().demote(primary);
            engine.waits().demote();
        }
        role.follow(primary);
        upstream.follow();
    }

    public void promote() {
        LOG.info("Becoming a primary at offset {}", history.offset());
        boolean hadLocalWrites = engine.keyspace().hasLocalWrites();
        role.lead();
        upstream.unfollow(hadLocalWrites);
        if (history.isKept() && !hadLocalWrites) {
            goOnUnderNewId();
        } else {
            // Its siblings lack what its own clients wrote, so they cannot just resume.
            history.forget();
        }
    }

    private void goOnUnderNewId() {
        history.forkAs(engine.host().randomId());
        history.recordEffects();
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
                if (!role.isReplica()) {
                    goOnUnderNewId();
                }
            }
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
