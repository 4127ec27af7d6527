package dev.lapse;

import dev.lapse.config.Config;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.config.Setting;
import dev.lapse.config.ShutdownFlag;
import dev.lapse.console.Console;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Host;
import dev.lapse.host.Clock;
import dev.lapse.host.FolderDisk;
import dev.lapse.host.JvmCapacity;
import dev.lapse.net.DirectPages;
import dev.lapse.net.EventLoop;
import dev.lapse.net.Listeners;
import dev.lapse.store.PageSource;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running server.
 *
 * <pre>{@code
 * try (Lapse server = Lapse.start()) {
 *     connectTo("127.0.0.1", server.port());
 * }
 * }</pre>
 */
public final class Lapse implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lapse.class);

    private record Running(EventLoop loop, Node node, int port) {}

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Running running;

    private Lapse(Config config, Clock clock, boolean embedded) {
        CompletableFuture<Running> started = new CompletableFuture<>();
        Thread thread = new Thread(() -> run(config, clock, embedded, started), "lapse");
        thread.setDaemon(embedded);
        thread.start();
        running = join(started);
    }

    /** Starts a server on a free loopback port that keeps its data in memory. */
    public static Lapse start() {
        return builder().start();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Starts a server that has the process to itself, as {@code lapse serve} does. */
    public static Lapse standalone(Config config) {
        return new Lapse(config, Clock.SYSTEM, false);
    }

    /** The settings of an embedded server. */
    public static final class Builder {
        private final List<String> arguments =
                new ArrayList<>(List.of("--port", "0", "--bind", "127.0.0.1", "--appendonly", "no", "--save", ""));
        private Clock clock = Clock.SYSTEM;

        private Builder() {}

        /** Sets a directive, spelled as in {@code redis.conf}. */
        public Builder set(String directive, String... values) {
            arguments.add("--" + directive);
            Collections.addAll(arguments, values);
            return this;
        }

        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        public Lapse start() {
            return new Lapse(Config.fromArguments(arguments), clock, true);
        }
    }

    public int port() {
        return running.port();
    }

    /** Waits until the server has stopped, and throws what stopped it if that was a fault. */
    public void awaitStop() {
        join(ended);
    }

    /** Begins a shutdown with the options that this setting gives. It is called off if the data cannot be saved. */
    public void shutDownAs(Setting<Set<ShutdownFlag>> options) {
        Node node = running.node();
        running.loop()
                .post(() -> node.persistence().shutDown(node.engine().config().get(options)));
    }

    /** Stops as {@code SHUTDOWN NOW FORCE} does, and waits for that. */
    @Override
    public void close() {
        running.node().engine().stopWhenBusy();
        running.loop().post(() -> running.node().persistence().shutDown(Set.of(ShutdownFlag.NOW, ShutdownFlag.FORCE)));
        awaitStop();
    }

    private void run(Config config, Clock clock, boolean embedded, CompletableFuture<Running> started) {
        // The files stay locked until the loop's workers are through with them.
        try (FolderDisk disk = new FolderDisk(config.get(PersistenceSettings.DIR));
                EventLoop loop = new EventLoop(config)) {
            PageSource pages = embedded ? PageSource.HEAP : new DirectPages();
            Host host = new Host(
                    clock,
                    loop,
                    loop,
                    new SplittableRandom(new SecureRandom().nextLong()),
                    pages,
                    new JvmCapacity(embedded));
            Node node = new Node(config, host, embedded && !asksForFiles(config) ? null : disk);
            Engine engine = node.engine();
            try {
                Listeners listeners = new Listeners(loop, config);
                listeners.serve(engine, embedded);
                if (config.get(ServerSettings.HTTP_PORT) != 0) {
                    Console.open(listeners, engine, node.users(), node.replication());
                }
                node.start();
                while (embedded && node.persistence().isLoading()) {
                    engine.turn();
                }
                LOG.info("Ready to accept connections on {}", Listeners.describe(config));
                started.complete(new Running(loop, node, config.get(ServerSettings.PORT)));
                loop.run(engine);
            } finally {
                engine.close();
            }
        } catch (IOException | RuntimeException | Error fault) {
            started.completeExceptionally(fault);
            ended.completeExceptionally(fault);
        }
        ended.complete(null);
    }

    private static boolean asksForFiles(Config config) {
        return config.get(PersistenceSettings.APPENDONLY)
                || !config.get(PersistenceSettings.SAVE).isEmpty()
                || !config.get(PersistenceSettings.DIR).equals(PersistenceSettings.DIR.defaultValue());
    }

    private static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
