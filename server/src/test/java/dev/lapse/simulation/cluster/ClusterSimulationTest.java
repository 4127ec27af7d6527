package dev.lapse.simulation.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.simulation.Seeds;
import org.junit.jupiter.api.Test;

class ClusterSimulationTest {
    private static final Seeds SEEDS = new Seeds(ClusterSimulationTest.class, 8, 8);

    @Test
    void everyPromiseIsKept() {
        int moves = SEEDS.all().mapToInt(seed -> run(seed).moves()).sum();

        assertThat(moves).as("moves of slots that have keys").isGreaterThanOrEqualTo(SEEDS.count() - 1);
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(run(0).history()).isEqualTo(run(0).history());
    }

    private static ClusterSimulation run(long seed) {
        ClusterSimulation simulation = new ClusterSimulation(seed);
        SEEDS.run(seed, simulation::run, simulation::history);
        return simulation;
    }
}
