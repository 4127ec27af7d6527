package dev.lapse;

import dev.lapse.acl.Users;
import dev.lapse.command.Commands;
import dev.lapse.command.client.ClientLine;
import dev.lapse.command.server.AclCommands;
import dev.lapse.command.server.ConfigCommands;
import dev.lapse.config.Config;
import dev.lapse.config.Directive;
import dev.lapse.engine.Engine;
import dev.lapse.host.Disk;
import dev.lapse.loop.Host;
import dev.lapse.persistence.Persistence;
import dev.lapse.replication.Replication;
import dev.lapse.script.Scripting;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One server with all of its features wired in, on whatever host it is given. Internal: use {@link Lapse}. */
public final class Node {
    private final Engine engine;
    private final Users users;
    private final Persistence persistence;
    private final Replication replication;

    /** Without a disk it keeps no files. */
    public Node(Config config, Host host, @Nullable Disk disk) {
        engine = new Engine(config, host);
        Commands.install(engine);
        users = new Users(engine, client -> ClientLine.of(engine, client));
        AclCommands.declare(engine.commands(), users);
        ConfigCommands.declare(engine.commands(), users);
        Scripting.install(engine);
        persistence = new Persistence(engine, disk);
        replication = new Replication(engine, persistence);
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
        persistence.start();
    }

    public Users users() {
        return users;
    }

    public Persistence persistence() {
        return persistence;
    }

    public Replication replication() {
        return replication;
    }

    public Engine engine() {
        return engine;
    }
}
