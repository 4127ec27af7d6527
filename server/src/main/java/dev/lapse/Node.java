package dev.lapse;

import static java.util.Objects.requireNonNull;

import dev.lapse.acl.Users;
import dev.lapse.cluster.Cluster;
import dev.lapse.command.Commands;
import dev.lapse.command.client.ClientLine;
import dev.lapse.command.server.AclCommands;
import dev.lapse.command.server.ConfigCommands;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.Directive;
import dev.lapse.config.QuorumSettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.ConsensusProvider;
import dev.lapse.consensus.Setup;
import dev.lapse.engine.Engine;
import dev.lapse.host.Disk;
import dev.lapse.loop.Host;
import dev.lapse.persistence.Persistence;
import dev.lapse.quorum.Quorum;
import dev.lapse.replication.Replication;
import dev.lapse.replication.ReplicationStatus;
import dev.lapse.script.Scripting;
import java.io.IOException;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One server with all of its features wired in, on whatever host it is given. Internal: use {@link Lapse}. */
public final class Node {
    private final Engine engine;
    private final Users users;
    private final Persistence persistence;
    private final @Nullable Replication replication;
    private final @Nullable Quorum quorum;
    private final @Nullable Cluster cluster;

    /** Without a disk it keeps no files. */
    public Node(Config config, Host host, @Nullable Disk disk) {
        this(config, host, disk, Node::openInstalledLog);
    }

    /** The provider is asked only if the server is a member of a quorum. */
    public Node(Config config, Host host, @Nullable Disk disk, ConsensusProvider consensus) {
        boolean isMember = Quorum.isWanted(config, disk);
        if (isMember && disk == null) {
            throw new ConfigException("A member of a quorum needs a dir");
        }
        boolean isShard = config.get(QuorumSettings.CLUSTER_ENABLED);
        if (isShard) {
            config.set(ServerSettings.DATABASES, 1);
        }
        engine = new Engine(config, host);
        Commands.install(engine);
        users = new Users(engine, client -> ClientLine.of(engine, client));
        AclCommands.declare(engine.commands(), users);
        ConfigCommands.declare(engine.commands(), users);
        Scripting.install(engine);
        persistence = new Persistence(engine, disk);
        replication = isMember ? null : new Replication(engine, persistence);
        quorum = isMember ? new Quorum(engine, persistence, users, consensus) : null;
        cluster = isShard ? new Cluster(engine, persistence, requireNonNull(quorum)) : null;
    }

    private static Consensus openInstalledLog(Setup setup) throws IOException {
        return ServiceLoader.load(ConsensusProvider.class)
                .findFirst()
                .orElseThrow(() -> new ConsensusException("A member of a quorum needs the artifact lapse-quorum"))
                .open(setup);
    }

    /** Begins to load the data. Whether or not this succeeds, the engine has to be closed in the end. */
    public void start() {
        engine.commands().rename(engine.config().declarations(Directive.RENAME_COMMAND));
        users.start();
        List<String> inert = engine.config().inertDirectivesInUse();
        if (!inert.isEmpty()) {
            LoggerFactory.getLogger(Node.class)
                    .warn("These directives have no effect in Lapse: {}", String.join(", ", inert));
        }
        if (quorum == null) {
            persistence.start();
        } else {
            quorum.start();
        }
    }

    public Users users() {
        return users;
    }

    public Persistence persistence() {
        return persistence;
    }

    /** For a server that is no member of a quorum. */
    public Replication replication() {
        return requireNonNull(replication);
    }

    /** Null unless it is a member of one. */
    public @Nullable Quorum quorum() {
        return quorum;
    }

    /** Null unless it is in cluster mode. */
    public @Nullable Cluster cluster() {
        return cluster;
    }

    public ReplicationStatus replicationStatus() {
        return quorum == null ? replication().status() : quorum.replicationStatus();
    }

    public Engine engine() {
        return engine;
    }
}
