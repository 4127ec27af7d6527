package dev.lapse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestNode;
import dev.lapse.testing.Wire;
import org.junit.jupiter.api.Test;

/** A giver that stops in the middle of a move, with all of its members. */
class LostGiverTest extends Shards {
    private final String giver = idOf(first);
    private final String drop = "CLUSTER DROPIMPORT " + giver;

    @Test
    void aCopyThatIsNotWholeIsDroppedAfterAMinuteAndBeginsAgain() {
        loseGiverOnce("cluster_move_percent", "100");
        world.advance(50_000);
        assertThat(importing()).isEqualTo(giver);
        world.advance(10_000);
        second.nodes()
                .forEach(
                        node -> assertThat(fieldOf(node, "cluster_import_from")).isEmpty());

        bringGiverBack();
    }

    @Test
    void anOperatorNeedNotWait() {
        at(second).expectError(drop, "ERR This shard is not receiving");
        loseGiverOnce("cluster_move_percent", "100");
        at(second)
                .expectError(drop + " NOW", "ERR syntax")
                .expectError("CLUSTER DROPIMPORT other", "ERR This shard is not receiving")
                .expectError("CLUSTER LEAVE", "ERR This shard still")
                .expect(drop, "OK");
        assertThat(importing()).isEmpty();

        bringGiverBack();
    }

    @Test
    void aGiverThatAnswersIsLeftToItself() {
        beginSlowMove(first, second, "12182 12182");
        stepUntil(() -> !importing().isEmpty());
        first.holdCommits();
        world.advance(100);

        at(second).expectError(drop + " FORCE", "ERR That shard has answered");
    }

    @Test
    void whatMayBeTheOnlyCopyIsKeptForItsGiver() {
        loseGiverOnce("cluster_move", "released");
        world.advance(60_000);
        at(second).expectError(drop, "ERR That shard may have released slots 12182,");

        bringGiverBack();
    }

    @Test
    void byForceEvenThatIsDroppedAndTheShardIsFreeAgain() {
        loseGiverOnce("cluster_move", "released");

        at(second)
                .expect(drop + " force", "OK")
                .expectError("GET {foo}lock", "MOVED")
                .expect("CLUSTER LEAVE", "OK");
    }

    private void loseGiverOnce(String field, String value) {
        at(first).run("SET {foo}lock mine");
        beginSlowMove(first, second, "12182 12182");
        stepUntil(() -> {
            // One question at a time, so that the receiver hears nothing of what the giver did last.
            boolean reached = fieldOf(first.primary(), field).equals(value);
            for (Wire link : first.primary().links()) {
                link.hold(reached);
                link.deliver(Integer.MAX_VALUE);
                link.hold(true);
            }
            return reached;
        });
        first.nodes().forEach(first::kill);
        first.odds().reset();
        world.advance(4000);
    }

    private void bringGiverBack() {
        first.nodes().forEach(TestNode::boot);
        awaitEndOfMove(first);
        at(second).expect("GET {foo}lock", "mine");
    }

    private String importing() {
        return fieldOf(second.primary(), "cluster_import_from");
    }
}
