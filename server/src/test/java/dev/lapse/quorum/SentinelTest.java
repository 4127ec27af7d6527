package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentinelTest extends ThreeMembers {
    SentinelTest() {
        super("--quorum-name", "jobs");
    }

    @Test
    void everyMemberNamesThePrimary() {
        for (TestNode node : quorum.nodes()) {
            node.connect()
                    .expect(
                            "SENTINEL GET-MASTER-ADDR-BY-NAME jobs",
                            List.of("127.0.0.1", String.valueOf(primary.port())))
                    .expect("SENTINEL GET-MASTER-ADDR-BY-NAME other", null)
                    .expectError("SENTINEL REPLICAS other", "ERR No such master with that name");
        }
    }

    @Test
    void oneThatIsCutOffNamesNone() {
        quorum.isolate(primary);
        world.advance(3000);

        primary.connect().expect("SENTINEL GET-MASTER-ADDR-BY-NAME jobs", null).expect("SENTINEL MASTERS", List.of());
    }

    @Test
    void everyMemberAnnouncesANewPrimaryOnce() {
        List<TestClient> watchers = quorum.nodes().stream()
                .map(node -> node.connect().run("SUBSCRIBE +switch-master"))
                .toList();

        quorum.elect(other);
        world.advance(1000);

        String news = "jobs 127.0.0.1 " + primary.port() + " 127.0.0.1 " + other.port();
        assertThat(watchers)
                .allSatisfy(watcher ->
                        assertThat(watcher.replies()).containsExactly(List.of("message", "+switch-master", news)));
    }

    @Test
    void aFollowerKnowsWhichOthersAreDown() {
        TestClient watcher = follower.connect().run("SUBSCRIBE +sdown");
        quorum.kill(other);
        world.advance(4000);

        assertThat(watcher.replies()).singleElement().asString().contains("slave " + other.address());
        assertThat((List<?>) follower.connect().call("SENTINEL REPLICAS jobs"))
                .map(Object::toString)
                .satisfiesExactly(
                        own -> assertThat(own).contains("port, " + follower.port(), "flags, slave,"),
                        dead -> assertThat(dead).contains("port, " + other.port(), "s_down"));
    }
}
