package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.World;
import org.junit.jupiter.api.AfterEach;

/** The base of a test of three members on the modelled log. */
abstract class ThreeMembers {
    final World world = new World();
    final TestQuorum quorum;
    final TestNode primary;
    final TestNode follower;
    final TestNode other;
    final TestClient client;

    ThreeMembers(String... directives) {
        quorum = world.startQuorum(3, directives);
        world.advance(100);
        primary = quorum.primary();
        follower = quorum.followers().get(0);
        other = quorum.followers().get(1);
        client = primary.connect();
    }

    @AfterEach
    final void closeWorld() {
        world.close();
    }

    void restart(TestNode node, String... directives) {
        quorum.kill(node);
        node.boot(directives);
        world.advance(2000);
    }

    void assertAllHaveTheSameData() {
        Object digest = quorum.primary().connect().call("DEBUG DIGEST");
        assertThat(digest).asString().matches("[0-9a-f]{40}").isNotEqualTo("0".repeat(40));
        quorum.followers().forEach(node -> node.connect().expect("DEBUG DIGEST", digest));
    }
}
