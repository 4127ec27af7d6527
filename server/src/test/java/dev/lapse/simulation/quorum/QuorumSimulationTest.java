package dev.lapse.simulation.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class QuorumSimulationTest {
    private static final int SEEDS = Integer.getInteger("simulation.seeds", System.getenv("CI") == null ? 50 : 200);

    @Test
    void everyPromiseIsKept() {
        long first = Long.getLong("simulation.first", 1);
        LongStream.range(first, first + SEEDS).forEach(QuorumSimulationTest::run);
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(run(0)).isEqualTo(run(0)).isNotEqualTo(run(-1));
    }

    private static List<String> run(long seed) {
        QuorumSimulation simulation = new QuorumSimulation(seed);
        try {
            simulation.run();
        } catch (AssertionError | RuntimeException failure) {
            if (SEEDS == 1) {
                simulation.history().forEach(System.out::println);
            }
            throw new AssertionError("""
                    Seed %d fails. %s
                    Replay it, and see its whole history, with:
                      mvn -pl server test -Dquick -Dtest=QuorumSimulationTest -Dsimulation.first=%1$d -Dsimulation.seeds=1
                    """.formatted(seed, failure.getMessage()), failure);
        }
        return simulation.history();
    }
}
