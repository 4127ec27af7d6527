package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A run of redis-benchmark with 50 clients, whose random numbers are below {@code range}. */
public record RedisBenchmark(List<String> command, int requests, int pipeline, int range) {
    private static final String LOG = "redis-benchmark.log";

    public Process start(Server server) throws IOException {
        return start(server, plainPort(server));
    }

    public Rates run(Server server) throws IOException {
        return run(server, plainPort(server));
    }

    /** {@code access} is the options that say to which port it connects, and how. */
    public Rates run(Server server, List<String> access) throws IOException {
        long commandsBefore = server.number("stats", "total_commands_processed");
        Rates rates = Rates.of(server, requests, () -> {
            // It exits with 1 at the first error reply.
            int status = start(server, access).onExit().join().exitValue();
            check(
                    status == 0,
                    "redis-benchmark failed: "
                            + Files.readString(server.file(LOG)).strip());
        });
        long commands = server.number("stats", "total_commands_processed") - commandsBefore;
        check(commands >= requests, "the server ran " + commands + " of " + requests + " commands");
        return rates;
    }

    private static List<String> plainPort(Server server) {
        return List.of("-p", String.valueOf(server.port()));
    }

    private Process start(Server server, List<String> access) throws IOException {
        List<String> words = new ArrayList<>(List.of("redis-benchmark", "-h", Server.HOST));
        words.addAll(access);
        Stream.of("-n", requests, "-P", pipeline, "-c", 50, "-r", range, "-q")
                .map(String::valueOf)
                .forEach(words::add);
        words.addAll(command);
        return server.spawnTool(words, server.file(LOG));
    }
}
