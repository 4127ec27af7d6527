package dev.lapse.testing;

import static dev.lapse.testing.Patience.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisAccessControlException;

/** A real {@code redis-server} on a free loopback port. It keeps nothing on disk unless the directives say so. */
public final class StockRedis implements AutoCloseable {
    private final int port = Programs.freePort();
    private final Process process;

    public StockRedis(Path folder, String... directives) {
        List<String> command = new ArrayList<>();
        command.add(Objects.requireNonNullElseGet(
                System.getProperty("lapse.redisServer"),
                () -> Programs.require("redis-server").toString()));
        command.addAll(List.of("--bind", "127.0.0.1", "--port", String.valueOf(port), "--dir", folder.toString()));
        command.addAll(List.of("--save", "", "--enable-debug-command", "local", "--repl-diskless-sync-delay", "0"));
        command.addAll(List.of(directives));
        ProcessBuilder builder = new ProcessBuilder(command);
        // SORT ALPHA follows the locale.
        builder.environment().put("LC_ALL", "C");
        try {
            process = builder.redirectErrorStream(true)
                    .redirectOutput(folder.resolve("redis-" + port + ".log").toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        await("redis-server to answer")
                .failFast("redis-server exited", () -> !process.isAlive())
                .ignoreExceptions()
                .until(this::answers);
    }

    private boolean answers() {
        try (Jedis client = connect()) {
            return client.ping().equals("PONG");
        } catch (JedisAccessControlException needsPassword) {
            return true;
        }
    }

    public int port() {
        return port;
    }

    public Jedis connect() {
        return new Jedis("127.0.0.1", port, 30_000);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
