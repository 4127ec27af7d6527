package dev.lapse.bench.scenario;

/** A scenario whose server is a quorum of three, which only Lapse can be. */
public interface QuorumScenario extends Scenario {
    /** Three JVMs share the cores, and each has the log's code to compile as well as the server's. */
    @Override
    default int warmUpSeconds() {
        return 45;
    }
}
