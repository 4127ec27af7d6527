package dev.lapse.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** {@code lapse serve} in a JVM of its own, on a free loopback port. */
final class ServerProcess implements AutoCloseable {
    private final int port = Programs.freePort();
    private final Path log;
    private final Process process;

    /** The command is {@link #java}, or something that runs it. */
    ServerProcess(List<String> java, Path folder, String... directives) throws IOException {
        log = Files.createDirectories(folder).resolve(port + ".log");
        List<String> command = new ArrayList<>(java);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of("serve", "--port", String.valueOf(port), "--dir", folder.toString()));
        command.addAll(List.of(directives));
        ProcessBuilder builder = new ProcessBuilder(command);
        // As the launcher does.
        builder.environment().put("MALLOC_MMAP_THRESHOLD_", "131072");
        builder.environment().put("MALLOC_ARENA_MAX", "2");
        process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    static List<String> java(String... flags) {
        List<String> command = new ArrayList<>(List.of(flags));
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        return command;
    }

    /** Waits until the data is loaded. */
    SocketClient connect() throws IOException {
        await("the server to answer")
                .atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .failFast(() -> assertThat(process.isAlive()).as(output()).isTrue())
                .ignoreExceptions()
                .until(() -> {
                    try (SocketClient client = new SocketClient(port)) {
                        return client.call("DBSIZE") instanceof Long;
                    }
                });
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
