package dev.lapse.bench.rig;

import static dev.lapse.bench.rig.Checks.check;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

/** A run of redis-benchmark with 50 clients, whose random numbers are below {@code range}. */
public record RedisBenchmark(List<String> command, int requests, int pipeline, int range) {
    private static final String LOG = "redis-benchmark.log";
    /** The step in which /proc counts CPU time. Only the runs of a smoke test are shorter. */
    private static final double TICK_SECONDS = 0.01;

    /** Requests for each second of the server's CPU, and for each second on the clock. */
    public record Rates(double perCpuSecond, double perSecond) {}

    public Process start(Server server) throws IOException {
        Stream<String> options = Stream.of("-n", requests, "-P", pipeline, "-c", 50, "-r", range, "-q")
                .map(String::valueOf);
        return server.spawnTool(
                "redis-benchmark", Stream.concat(options, command.stream()).toList(), server.file(LOG));
    }

    @SuppressWarnings("try") // The cores stay awake by its being open.
    public Rates run(Server server) throws IOException {
        try (AwakeCores awake = server.keepAwake()) {
            return measure(server);
        }
    }

    private Rates measure(Server server) throws IOException {
        long commandsBefore = server.number("stats", "total_commands_processed");
        double cpuBefore = server.cpuSeconds();
        long startNanos = System.nanoTime();
        // It exits with 1 at the first error reply.
        int status = start(server).onExit().join().exitValue();
        double seconds = Time.secondsSince(startNanos);
        double cpuSeconds = Math.max(TICK_SECONDS, server.cpuSeconds() - cpuBefore);
        check(
                status == 0,
                "redis-benchmark failed: " + Files.readString(server.file(LOG)).strip());
        long commands = server.number("stats", "total_commands_processed") - commandsBefore;
        check(commands >= requests, "the server ran " + commands + " of " + requests + " commands");
        return new Rates(requests / cpuSeconds, requests / seconds);
    }
}
