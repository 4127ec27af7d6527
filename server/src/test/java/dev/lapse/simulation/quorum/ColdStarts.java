package dev.lapse.simulation.quorum;

import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.util.HashSet;
import java.util.Set;

/**
 * The one limit of the promise about locks. A member that takes over before it has followed a primary since its start has
 * only its wall clock and its saved offset to tell how long the quorum stood still. That offset may be out of date if the
 * clock has stepped forward, or another member has taken over, since the last calm.
 */
final class ColdStarts {
    private final TestQuorum quorum;
    private final Set<TestNode> cold = new HashSet<>();
    private final Set<TestNode> withSavedOffset = new HashSet<>();
    private long calmTerm;

    ColdStarts(TestQuorum quorum) {
        this.quorum = quorum;
    }

    /** The voters have served or followed for a few seconds, on working disks. */
    void noteCalm() {
        withSavedOffset.addAll(quorum.voters());
        withSavedOffset.retainAll(quorum.voters());
        calmTerm = quorum.standingOf(quorum.primary()).term();
    }

    void noteBoot(TestNode node) {
        cold.add(node);
    }

    void noteStepForward(TestNode node) {
        withSavedOffset.remove(node);
    }

    /** Whether the leader may be guessing the time wrongly now. Ask after every step. */
    boolean isLeaderGuessing() {
        boolean guessing = quorum.leader()
                .filter(cold::contains)
                .filter(leader -> !withSavedOffset.contains(leader)
                        || quorum.standingOf(leader).term() > calmTerm + 1)
                .isPresent();
        cold.removeIf(node -> node.isRunning() && node.node().quorum().status().primary() != null);
        return guessing;
    }
}
