package dev.lapse.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Odds;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.World;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** The base of a test of two shards on the modelled log. The second has joined, and has no slots. */
abstract class Shards {
    /** In slots 5061 and 12182. */
    static final String LOW = "{bar}";

    static final String HIGH = "{foo}";

    final World world = new World();
    final TestQuorum first;
    final TestQuorum second;

    Shards(String... directives) {
        String[] all = Stream.concat(
                        Stream.of("--cluster-enabled", "yes", "--counted-prefixes", LOW + " " + HIGH),
                        Stream.of(directives))
                .toArray(String[]::new);
        first = world.startQuorum(3, all);
        second = world.startQuorum(3, all);
        world.advance(1500);
        at(second).expect("CLUSTER MEET 127.0.0.1 " + first.followers().get(0).port(), "OK");
        world.advance(1500);
    }

    @AfterEach
    final void closeWorld() {
        world.close();
    }

    static TestClient at(TestQuorum shard) {
        return shard.primary().connect();
    }

    static String idOf(TestQuorum shard) {
        return (String) at(shard).call("CLUSTER MYSHARDID");
    }

    static String fieldOf(TestNode node, String name) {
        return ((String) node.connect().call("CLUSTER INFO"))
                .lines()
                .filter(line -> line.startsWith(name + ":"))
                .findFirst()
                .orElseThrow()
                .substring(name.length() + 1);
    }

    /** With commits that take a while, so that a test can act in the middle of it. */
    void beginSlowMove(TestQuorum from, TestQuorum to, String ranges) {
        String receiver = idOf(to);
        from.odds().delay(Odds.Delay.COMMIT, 3);
        at(from).send("CLUSTER MOVESLOTS " + receiver + " " + ranges);
        world.advance(5);
    }

    void move(TestQuorum from, TestQuorum to, String ranges) {
        at(from).expect("CLUSTER MOVESLOTS " + idOf(to) + " " + ranges, "OK");
        awaitEndOfMove(from);
        assertThat(fieldOf(from.primary(), "cluster_move_failure")).isEmpty();
    }

    void awaitEndOfMove(TestQuorum from) {
        for (int waited = 0;
                from.leader().isEmpty()
                        || !fieldOf(from.primary(), "cluster_move").equals("none");
                waited++) {
            assertThat(waited).as("the move's end").isLessThan(6000);
            world.advance(10);
        }
    }

    /** Small steps of the world, until the condition holds. */
    void stepUntil(BooleanSupplier condition) {
        for (int steps = 0; !condition.getAsBoolean(); steps++) {
            assertThat(steps).isLessThan(100_000);
            world.advance(1);
        }
    }

    static void assertMembersAgree(TestQuorum shard) {
        Object digest = at(shard).call("DEBUG DIGEST");
        shard.followers().forEach(node -> node.connect().expect("DEBUG DIGEST", digest));
    }
}
