package dev.lapse.faults;

import dev.lapse.ServerThread;
import dev.lapse.host.Clock;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One member in a JVM of its own, whose wall clock may be wrong. */
final class MemberProcess {
    final String entry;
    final int port;
    private final Path folder;
    private final List<String> command = new ArrayList<>();
    private Process process;

    MemberProcess(String entry, int port, Path folder, Path hosts, long clockErrorSeconds) {
        this.entry = entry;
        this.port = port;
        this.folder = folder;
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xshare:auto"));
        command.addAll(List.of("-Djdk.net.hosts.file=" + hosts, "-Dorg.slf4j.simpleLogger.showDateTime=true"));
        command.addAll(List.of("-Dorg.slf4j.simpleLogger.log.dev.lapse=info"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), MemberProcess.class.getName()));
        command.addAll(List.of(String.valueOf(clockErrorSeconds), "--port", String.valueOf(port)));
        command.addAll(List.of("--dir", folder.toString(), "--quorum-address", entry));
    }

    public static void main(String[] arguments) {
        long errorMicros = Long.parseLong(arguments[0]) * 1_000_000;
        Clock wrong = new Clock() {
            @Override
            public long micros() {
                return SYSTEM.micros() + errorMicros;
            }

            @Override
            public long nanos() {
                return SYSTEM.nanos();
            }
        };
        ServerThread.embedded(wrong, List.of(arguments).subList(1, arguments.length))
                .awaitStop();
    }

    void configure(String... directives) {
        command.addAll(List.of(directives));
    }

    void start() throws IOException {
        Files.createDirectories(folder);
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                .start();
    }

    Path log() {
        return folder.resolveSibling(folder.getFileName() + ".log");
    }

    boolean isAlive() {
        return process != null && process.isAlive();
    }

    void kill() throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor();
        }
    }

    void signal(String name) throws IOException, InterruptedException {
        Programs.run(folder, "", "sh", "-c", "kill -" + name + " " + process.pid());
    }

    void wipe() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    /** The reply on a new connection, or the exception that took its place. */
    Object ask(int timeoutMillis, Object... words) {
        try (SocketClient client = new SocketClient(port)) {
            client.socket().setSoTimeout(timeoutMillis);
            return client.call(words);
        } catch (IOException e) {
            return e;
        }
    }
}
