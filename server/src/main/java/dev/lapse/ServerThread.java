package dev.lapse;

import dev.lapse.config.Config;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.config.Setting;
import dev.lapse.config.ShutdownFlag;
import dev.lapse.console.Console;
import dev.lapse.engine.Engine;
import dev.lapse.host.Clock;
import dev.lapse.host.FolderDisk;
import dev.lapse.host.GuestCapacity;
import dev.lapse.host.ProcessCapacity;
import dev.lapse.host.Threads;
import dev.lapse.loop.Host;
import dev.lapse.net.DirectPages;
import dev.lapse.net.EventLoop;
import dev.lapse.net.Listeners;
import dev.lapse.quorum.QuorumStatus;
import dev.lapse.store.PageSource;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Node} on the real network and disk, with the thread that owns it. Internal: use {@link Lapse}. */
public final class ServerThread implements AutoCloseable {
    static final int PATIENCE_SECONDS = 30;

    private static final Logger LOG = LoggerFactory.getLogger(ServerThread.class);

    private static final List<String> EMBEDDED_DEFAULTS =
            List.of("--port", "0", "--bind", Lapse.LOOPBACK, "--appendonly", "no", "--save", "");

    private record Running(EventLoop loop, Node node, int port) {}

    private final Config config;
    private final Clock clock;
    private final boolean embedded;
    private final CompletableFuture<Running> started = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Thread thread = new Thread(this::run, "lapse");

    private ServerThread(Config config, Clock clock, boolean embedded) {
        this.config = config;
        this.clock = clock;
        this.embedded = embedded;
    }

    /** Starts a server that has the process to itself, as {@code lapse serve} does. */
    public static ServerThread standalone(Config config) {
        return new ServerThread(config, Clock.SYSTEM, false).start();
    }

    /** Starts a guest of someone else's JVM, which takes nothing from it but heap, and waits until it has loaded. */
    public static ServerThread embedded(Clock clock, List<String> arguments) {
        List<String> all =
                Stream.concat(EMBEDDED_DEFAULTS.stream(), arguments.stream()).toList();
        return new ServerThread(Config.fromArguments(all), clock, true).start();
    }

    /** For the test kit of another module. The server has to be a member of a quorum. */
    public static QuorumStatus quorumStatusOf(Lapse member) {
        return member.thread.ask(node -> Objects.requireNonNull(node.quorum()).status());
    }

    public int port() {
        return running().port();
    }

    /** Waits until the server has stopped, and throws what stopped it if that was a fault. */
    public void awaitStop() {
        Threads.join(List.of(thread));
        try {
            ended.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Begins a shutdown with the options that this setting gives. It is called off if the data cannot be saved. */
    public void shutDownAs(Setting<Set<ShutdownFlag>> options) {
        running().node().persistence().shutDown(() -> config.get(options));
    }

    /** Stops as {@code SHUTDOWN NOW FORCE} does, and waits for that. */
    @Override
    public void close() {
        running().node().persistence().shutDown(() -> Set.of(ShutdownFlag.NOW, ShutdownFlag.FORCE));
        awaitStop();
    }

    boolean isRunning() {
        return !ended.isDone();
    }

    void requireRunning() {
        if (!isRunning()) {
            throw new IllegalStateException("the server on port " + port() + " has stopped");
        }
    }

    /** Runs a task on the server's thread, between two turns, and waits for its result. */
    <T> T ask(Function<Node, T> task) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        answer.completeAsync(() -> task.apply(running().node()), running().loop()::post);
        // The waiting is not left to orTimeout, whose timer thread would outlive the server.
        try {
            CompletableFuture.anyOf(answer, ended).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting for the server on port " + port(), e);
        } catch (TimeoutException e) {
            throw new IllegalStateException("the server on port " + port() + " is busy, perhaps with a script", e);
        } catch (ExecutionException e) {
            throw new IllegalStateException("the server on port " + port() + " failed", e.getCause());
        }
        if (!answer.isDone()) {
            requireRunning();
        }
        return answer.join();
    }

    void tell(Consumer<Node> task) {
        ask(node -> {
            task.accept(node);
            return true;
        });
    }

    private ServerThread start() {
        thread.setDaemon(embedded);
        thread.start();
        if (started.handle((running, fault) -> fault != null).join()) {
            awaitStop();
        }
        return this;
    }

    private Running running() {
        return started.join();
    }

    private void run() {
        // The files stay locked until the loop's workers are through with them.
        try (FolderDisk disk = new FolderDisk(config.get(PersistenceSettings.DIR));
                EventLoop loop = new EventLoop(config, embedded)) {
            PageSource pages = embedded ? PageSource.HEAP : new DirectPages();
            SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
            Host host =
                    new Host(clock, loop, loop, random, pages, embedded ? new GuestCapacity() : new ProcessCapacity());
            Node node = new Node(config, host, embedded && !asksForFiles() ? null : disk);
            try {
                serve(node, loop);
            } finally {
                node.engine().close();
            }
        } catch (IOException | RuntimeException | Error fault) {
            started.completeExceptionally(fault);
            ended.completeExceptionally(fault);
        }
        ended.complete(null);
    }

    private void serve(Node node, EventLoop loop) {
        Engine engine = node.engine();
        Listeners listeners = new Listeners(loop, config);
        listeners.serve(engine.clients(), engine.lifecycle(), embedded);
        if (config.get(ServerSettings.HTTP_PORT) != 0) {
            Console.open(listeners, engine, node.users(), node::replicationStatus, node.quorum(), node.cluster());
        }
        node.start();
        while (embedded && node.persistence().isLoading()) {
            engine.turn();
        }
        LOG.info("Ready to accept connections on {}", Listeners.describe(config));
        started.complete(new Running(loop, node, config.get(ServerSettings.PORT)));
        loop.run(engine);
    }

    private boolean asksForFiles() {
        return config.get(PersistenceSettings.APPENDONLY)
                || !config.get(PersistenceSettings.SAVE).isEmpty()
                || !config.get(PersistenceSettings.DIR).equals(PersistenceSettings.DIR.defaultValue());
    }
}
