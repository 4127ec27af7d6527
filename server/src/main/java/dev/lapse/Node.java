package dev.lapse;

import dev.lapse.command.Commands;
import dev.lapse.config.Config;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Host;
import dev.lapse.host.Disk;
import dev.lapse.persistence.Persistence;
import dev.lapse.script.Scripting;
import org.jspecify.annotations.Nullable;

/** One server with all of its features wired in, on whatever host it is given. Internal: use {@link Lapse}. */
public final class Node {
    private final Engine engine;
    private final Persistence persistence;

    /** Without a disk it keeps no files. */
    public Node(Config config, Host host, @Nullable Disk disk) {
        engine = new Engine(config, host);
        Commands.install(engine);
        Scripting.install(engine);
        persistence = new Persistence(engine, disk);
    }

    /** Begins to load the data. Whether or not this succeeds, the engine has to be closed in the end. */
    public void start() {
        persistence.start();
    }

    public Persistence persistence() {
        return persistence;
    }

    public Engine engine() {
        return engine;
    }
}
