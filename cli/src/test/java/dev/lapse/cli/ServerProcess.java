package dev.lapse.cli;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Jvm;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code lapse serve} in a JVM of its own, on a free loopback port. */
final class ServerProcess implements AutoCloseable {
    private final int port = Programs.freePort();
    private final Path log;
    private final Process process;

    ServerProcess(Jvm jvm, Path folder, String... directives) throws IOException {
        log = Files.createDirectories(folder).resolve(port + ".log");
        ProcessBuilder builder =
                jvm.running(Main.class, "serve", "--port", String.valueOf(port), "--dir", folder.toString());
        builder.command().addAll(List.of(directives));
        // As the launcher does.
        builder.environment().put("MALLOC_MMAP_THRESHOLD_", "131072");
        builder.environment().put("MALLOC_ARENA_MAX", "2");
        process = builder.redirectOutput(log.toFile()).start();
    }

    /** Waits until the data is loaded. */
    void awaitReady() {
        await("the server to answer")
                .failFast(() -> assertThat(process.isAlive()).as(output()).isTrue())
                .ignoreExceptions()
                .until(() -> {
                    try (SocketClient client = new SocketClient(port)) {
                        return client.call("DBSIZE") instanceof Long;
                    }
                });
    }

    SocketClient connect() throws IOException {
        awaitReady();
        return new SocketClient(port);
    }

    int port() {
        return port;
    }

    Process process() {
        return process;
    }

    String output() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
