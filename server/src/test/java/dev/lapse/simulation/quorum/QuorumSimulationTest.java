package dev.lapse.simulation.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.simulation.Seeds;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuorumSimulationTest {
    private static final Seeds SEEDS = new Seeds(QuorumSimulationTest.class, 50, 200);

    @Test
    void everyPromiseIsKept() {
        SEEDS.all().forEach(QuorumSimulationTest::run);
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(run(0)).isEqualTo(run(0)).isNotEqualTo(run(-1));
    }

    private static List<String> run(long seed) {
        QuorumSimulation simulation = new QuorumSimulation(seed);
        SEEDS.run(seed, simulation::run, simulation::history);
        return simulation.history();
    }
}
