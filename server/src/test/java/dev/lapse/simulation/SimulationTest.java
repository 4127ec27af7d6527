package dev.lapse.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int SEEDS = Integer.getInteger("simulation.seeds", System.getenv("CI") == null ? 150 : 600);
    private static final int SHOWN_EVENTS = 60;

    private final PrintStream standardError = System.err;

    /** The nodes log every fault that is done to them, which matters only when one seed is looked into. */
    @BeforeEach
    void silenceLogs() {
        if (SEEDS > 1) {
            System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        }
    }

    @AfterEach
    void restoreLogs() {
        System.setErr(standardError);
    }

    @Test
    void everyPromiseIsKept() {
        long first = Long.getLong("simulation.first", 1);
        LongStream.range(first, first + SEEDS).forEach(SimulationTest::run);
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(run(0)).isEqualTo(run(0)).isNotEqualTo(run(-1));
    }

    private static List<String> run(long seed) {
        Simulation simulation = new Simulation(seed);
        try {
            simulation.run();
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError(report(seed, simulation.trace(), failure), failure);
        }
        return simulation.trace();
    }

    /** The hash seed decides what SPOP and RANDOMKEY choose, and the order of keys in a snapshot. The pom fixes it. */
    private static String report(long seed, List<String> trace, Throwable failure) {
        return """
                Seed %d fails. %s
                Replay it with:
                  mvn -pl server test -Dquick -Dtest=SimulationTest -Dsimulation.first=%1$d -Dsimulation.seeds=1 -Dlapse.hashSeed=%s
                The last events:
                %s""".formatted(
                        seed,
                        failure.getMessage(),
                        System.getProperty("lapse.hashSeed", "(not set in this run, so a replay may differ)"),
                        String.join("\n", trace.subList(Math.max(0, trace.size() - SHOWN_EVENTS), trace.size())));
    }
}
