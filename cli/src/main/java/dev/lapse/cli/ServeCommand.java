package dev.lapse.cli;

import dev.lapse.ServerThread;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.PersistenceSettings;
import java.io.File;
import java.security.Security;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

/** {@code lapse serve}. */
@Command(
        name = "serve",
        description = "Runs the server. Directives are spelled as for redis-server, and a later one wins."
                + " REDIS_ARGS adds options, and REDIS_PASSWORD sets requirepass.",
        customSynopsis = "lapse serve [redis.conf] [--directive value...]",
        footerHeading = "%nExamples:%n",
        footer = {
            "  lapse serve",
            "  lapse serve /etc/redis/redis.conf --port 6380",
            "  lapse serve --port 6380 --replicaof 127.0.0.1 6379 --counted-prefixes job:"
        })
final class ServeCommand {
    private ServeCommand() {}

    static int serve(List<String> arguments) {
        // A member or a primary may come back at another address, and Java would keep the old answer for 30 seconds.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        try {
            start(arguments, new Environment(System.getenv())).awaitStop();
            return 0;
        } catch (ConfigException e) {
            System.err.println("lapse: " + e.getMessage());
            return 1;
        }
    }

    static ServerThread start(List<String> arguments, Environment environment) {
        Config config = environment.configure(arguments);
        Logging.follow(config);
        if (!environment.inUse().isEmpty()) {
            LoggerFactory.getLogger(ServeCommand.class)
                    .info("Settings from the environment: {}", String.join(", ", environment.inUse()));
        }
        // The handlers come first, or a signal just after the first reply would end the process without a save.
        CompletableFuture<ServerThread> started = new CompletableFuture<>();
        Signals.handle("TERM", () -> started.join().shutDownAs(PersistenceSettings.SHUTDOWN_ON_SIGTERM));
        Signals.handle("INT", () -> started.join().shutDownAs(PersistenceSettings.SHUTDOWN_ON_SIGINT));
        // The JVM would exit without a save when its terminal closes.
        if (File.separatorChar == '/') {
            Signals.handle("HUP", () -> {});
        }
        ServerThread server = ServerThread.standalone(config);
        ProcessFiles.writePid(config);
        started.complete(server);
        return server;
    }
}
