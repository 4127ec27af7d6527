package dev.lapse.simulation;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The seeds that a simulation's test runs, which {@code simulation.first} and {@code simulation.seeds} can choose. */
public record Seeds(Class<?> test, int usualCount, int countInCi) {
    private static final int SHOWN_EVENTS = 60;

    public int count() {
        return Integer.getInteger("simulation.seeds", System.getenv("CI") == null ? usualCount : countInCi);
    }

    public LongStream all() {
        long first = Long.getLong("simulation.first", 1);
        return LongStream.range(first, first + count());
    }

    /** A failure says how to replay the seed. One that was run alone also prints its whole history. */
    public void run(long seed, Runnable simulation, Supplier<List<String>> history) {
        try {
            simulation.run();
        } catch (AssertionError | RuntimeException failure) {
            if (count() == 1) {
                history.get().forEach(System.out::println);
            }
            throw new AssertionError(report(seed, history.get(), failure), failure);
        }
    }

    /** The hash seed decides what SPOP and RANDOMKEY choose, and the order of keys in a snapshot. The pom fixes it. */
    private String report(long seed, List<String> history, Throwable failure) {
        return """
                Seed %d fails. %s
                Replay it, and see its whole history, with:
                  mvn -pl server test -Dquick -Dtest=%s -Dsimulation.first=%1$d -Dsimulation.seeds=1 -Dlapse.hashSeed=%s
                The last events:
                %s""".formatted(
                        seed,
                        failure.getMessage(),
                        test.getSimpleName(),
                        System.getProperty("lapse.hashSeed", "(not set in this run, so a replay may differ)"),
                        String.join("\n", history.subList(Math.max(0, history.size() - SHOWN_EVENTS), history.size())));
    }
}
