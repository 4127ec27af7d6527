package dev.lapse.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockingTest extends NodeTest {
    private final TestClient waiter = node.connect();

    @Test
    void aWaiterThatIsKnownToHaveGoneIsHandedNothing() {
        assertThat(waiter.send("BLPOP jobs 0").replies()).isEmpty();
        waiter.wire().close();

        client.expect("RPUSH jobs one", 1).expect("LRANGE jobs 0 -1", List.of("one"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"OFF", "SKIP"})
    void aWaitThatWasToGoUnansweredStaysSoHoweverItEnds(String mode) {
        waiter.send("CLIENT REPLY " + mode).send("BLPOP jobs 0").replies();
        waiter.send("CLIENT REPLY " + mode).send("BLPOP jobs 1").send("CLIENT REPLY ON");
        client.run("RPUSH jobs one").expect("LLEN jobs", 0);
        world.advance(1000);

        assertThat(waiter.replies()).containsExactly("OK");
    }
}
