package dev.lapse.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final Seeds SEEDS = new Seeds(SimulationTest.class, 150, 600);

    private final PrintStream standardError = System.err;

    /** The nodes log every fault that is done to them, which matters only when one seed is looked into. */
    @BeforeEach
    void silenceLogs() {
        if (SEEDS.count() > 1) {
            System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        }
    }

    @AfterEach
    void restoreLogs() {
        System.setErr(standardError);
    }

    @Test
    void everyPromiseIsKept() {
        SEEDS.all().forEach(SimulationTest::run);
    }

    /** A replica has a write but not yet the expiry that followed it, and then the primary's clock steps back. */
    @Test
    void aReplicaMayStopInsideATurnFromBeforeAClockStep() {
        assertThat(run(9911)).isNotEmpty();
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(run(0)).isEqualTo(run(0)).isNotEqualTo(run(-1));
    }

    private static List<String> run(long seed) {
        Simulation simulation = new Simulation(seed);
        SEEDS.run(seed, simulation::run, simulation::trace);
        return simulation.trace();
    }
}
