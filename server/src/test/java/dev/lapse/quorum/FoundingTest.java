package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.config.ConfigException;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FoundingTest {
    private final World world = new World();

    @AfterEach
    void closeWorld() {
        world.close();
    }

    @Test
    void aSingleServersDataOpensWholeAsAQuorumOfOne() {
        TestNode node = singleServerWith("SET lock mine EX 100", "SELECT 2", "RPUSH jobs a b");

        node.boot("--quorum-members", node.address());
        world.advance(2000);

        node.connect().expect("TTL lock", 98).run("SELECT 2").expect("RPUSH jobs c", 3);
        node.stop();
        node.boot();
        world.advance(2000);
        node.connect().run("SELECT 2").expect("LRANGE jobs 0 -1", List.of("a", "b", "c"));
        assertThat(node.connect().info()).containsEntry("quorum_members", "1");
    }

    @Test
    void asOneFounderOfSeveralItIsRefusedWithThatAdviceAndLosesNothing() {
        TestNode node = singleServerWith("SET lock mine");

        assertThatThrownBy(() -> node.boot("--quorum-members", node.address() + " 127.0.0.1:1 127.0.0.1:2"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("single server's data", "lapse quorum add");

        node.stop();
        node.boot();
        node.connect().expect("GET lock", "mine");
    }

    @ParameterizedTest
    @CsvSource({"--requirepass, secret, has a password", "--bind, 10.0.0.1, beyond loopback"})
    void aMemberThatNeedsCareNeedsAKey(String directive, String value, String cause) {
        TestNode node = singleServerWith();

        assertThatThrownBy(() -> node.boot("--quorum-members", node.address(), directive, value))
                .hasMessageContainingAll(cause, "openssl req", "quorum-key-file");
    }

    @Test
    void norCanItBeGivenAPasswordLater() {
        TestClient client = world.startQuorum(1).primary().connect();

        client.expectError("ACL SETUSER default >secret", "ERR A password would not protect the peer port");
        assertThat(client.call("CONFIG SET requirepass secret")).asString().contains("quorum-key-file");
        client.run("ACL SETUSER worker on >secret");
    }

    @ParameterizedTest
    @CsvSource({
        "one, is not a member's host:port",
        "one:60000, the port plus 10000",
        "one:7001@7001, two different ports",
        "one:7001 ONE:7001@9, named twice"
    })
    void aWrongMemberListIsNamed(String members, String cause) {
        assertThatThrownBy(() -> world.start("--quorum-members", members)).hasMessageContaining(cause);
    }

    private TestNode singleServerWith(String... commands) {
        TestNode node = world.startOn(new FakeDisk(new ManualClock()), "--appendonly", "yes");
        node.connect().run(commands);
        node.stop();
        return node;
    }
}
