package dev.lapse.cli.testing;

import static dev.lapse.testing.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lapse.Lapse;
import dev.lapse.testing.StockRedis;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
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
