package dev.lapse;

import dev.lapse.command.Commands;
import dev.lapse.config.Config;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Host;

/** One server with all of its features wired in, on whatever host it is given. Internal: use {@link Lapse}. */
public final class Node {
    private final Engine engine;

    public Node(Config config, Host host) {
        engine = new Engine(config, host);
        Commands.install(engine);
    }

    public Engine engine() {
        return engine;
    }
}
