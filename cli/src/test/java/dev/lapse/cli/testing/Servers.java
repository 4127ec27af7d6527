package dev.lapse.cli.testing;

import static dev.lapse.testing.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.Lapse;
import dev.lapse.ServerThread;
import dev.lapse.cli.remote.Info;
import dev.lapse.config.Config;
import dev.lapse.testing.Programs;
import dev.lapse.testing.StockRedis;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/** Starts real servers for a test, and stops them after it. */
public final class Servers implements AfterEachCallback {
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    public record Server(int port, Jedis client) {
        public String uri() {
            return "redis://" + name();
        }

        public String uri(String login) {
            return "redis://" + login + "@" + name();
        }

        public Info info() {
            return new Info(client.info("all"));
        }

        public String setting(String name) {
            return client.configGet(name).get(name);
        }

        public String name() {
            return "127.0.0.1:" + port;
        }

        public Server follow(Server primary) {
            return follow(primary, primary.port);
        }

        public Server follow(Server primary, int throughPort) {
            client.replicaof("127.0.0.1", throughPort);
            until(() -> client.info("replication").contains("master_link_status:up"));
            primary.awaitReplicas(1);
            return this;
        }

        /** WAIT covers only what its own connection wrote, hence the message. */
        public void awaitReplicas(int count) {
            client.publish("tests", "");
            until(() -> client.waitReplicas(count, 100) >= count);
        }

        public void write(String prefix, int count, long ttlMillis) {
            try (Pipeline pipeline = client.pipelined()) {
                for (int i = 0; i < count; i++) {
                    pipeline.sendCommand(Protocol.Command.SET, prefix + i, "value", "PX", String.valueOf(ttlMillis));
                }
            }
        }

        /** Stops the sweeper, and leaves keys that have been dead for at least the given time. */
        public void leaveGhosts(String prefix, int count, long deadMillis) {
            client.sendCommand(() -> "DEBUG".getBytes(UTF_8), "SET-ACTIVE-EXPIRE", "0");
            write(prefix, count, 50);
            long due = System.currentTimeMillis() + 50 + deadMillis;
            until(() -> System.currentTimeMillis() > due);
        }
    }

    public Server stock(Path folder, String... directives) throws Exception {
        StockRedis redis = closing(new StockRedis(Files.createTempDirectory(folder, "redis"), directives));
        return new Server(redis.port(), closing(redis.connect()));
    }

    /** A stock server or Sentinel that starts from a file, which it can rewrite. */
    public Server stockFrom(Path file, String... flags) throws Exception {
        int port = configure(file);
        List<String> command =
                new ArrayList<>(List.of(Programs.require("redis-server").toString(), file.toString()));
        command.addAll(List.of(flags));
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(file.resolveSibling("log").toFile())
                .start();
        closing(() -> process.destroyForcibly().onExit().join());
        await().ignoreExceptions().until(() -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        });
        return new Server(port, closing(new Jedis("127.0.0.1", port, 30_000)));
    }

    public Server lapseFrom(Path file) throws Exception {
        int port = configure(file);
        closing(ServerThread.standalone(Config.fromArguments(List.of(file.toString()))));
        return new Server(port, closing(new Jedis("127.0.0.1", port, 30_000)));
    }

    private static int configure(Path file) throws Exception {
        int port = Programs.freePort();
        String place = "bind 127.0.0.1\nport %d\ndir \"%s\"\n".formatted(port, file.getParent());
        Files.writeString(file, place + Files.readString(file));
        return port;
    }

    public Server lapse(Lapse.Builder builder) {
        return lapse(builder, Duration.ZERO);
    }

    public Server lapse(Lapse.Builder builder, Duration clockAhead) {
        Lapse lapse = closing(builder.set("enable-debug-command", "local").start());
        lapse.skewClock(clockAhead);
        return new Server(lapse.port(), closing(new Jedis("127.0.0.1", lapse.port(), 30_000)));
    }

    public <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    public static void until(Callable<Boolean> condition) {
        await().pollInSameThread().until(condition);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
