package dev.lapse.simulation.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ClusterSimulationTest {
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 8);

    @Test
    void everyPromiseIsKept() {
        long first = Long.getLong("simulation.first", 1);

        int moves = LongStream.range(first, first + SEEDS)
                .mapToInt(seed -> run(seed).moves())
                .sum();

        assertThat(moves).as("moves of slots that have keys").isGreaterThanOrEqualTo(SEEDS - 1);
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(run(0).history()).isEqualTo(run(0).history());
    }

    private static ClusterSimulation run(long seed) {
        ClusterSimulation simulation = new ClusterSimulation(seed);
        try {
            simulation.run();
        } catch (AssertionError | RuntimeException failure) {
            if (SEEDS == 1) {
                simulation.history().forEach(System.out::println);
            }
            throw new AssertionError("""
                    Seed %d fails. %s
                    Replay it, and see its whole history, with:
                    mvn -pl server test -Dquick -Dtest=ClusterSimulationTest -Dsimulation.first=%1$d -Dsimulation.seeds=1
                    """.formatted(seed, failure.getMessage()), failure);
        }
        return simulation;
    }
}
