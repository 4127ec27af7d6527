package dev.lapse.engine.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.table.Group;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import org.junit.jupiter.api.Test;

class ClientsTest extends NodeTest {
    @Test
    void aFaultOutsideAHandlerEndsOnlyTheConnectionThatMetIt() {
        node.engine()
                .commands()
                .family(Group.SERVER)
                .add("faulty", "Fails before it runs.", call -> call.reply().ok())
                .flagsBy(request -> request.word(1).length());
        TestClient unlucky = node.connect().send("FAULTY");

        client.expect("PING", "PONG");
        assertThat(unlucky.isClosed()).isTrue();
    }

    @Test
    void aClientKeepsItsInputBufferUntilItIsIdle() {
        Client own = node.engine().clients().withId((Long) client.call("CLIENT ID"));
        client.callWords("SET", "k", "v".repeat(100_000));
        assertThat(own.memoryBytes()).isGreaterThan(100_000);

        world.advance(2000);
        assertThat(own.memoryBytes()).isLessThan(10_000);
    }

    @Test
    void switchingFeaturesOnAndOffPilesNothingUp() {
        Client own = node.engine().clients().withId((Long) client.call("CLIENT ID"));
        for (int round = 0; round < 10; round++) {
            client.send("WATCH k").send("CLIENT TRACKING ON").send("MONITOR").send("SUBSCRIBE c");
            client.send("RESET").replies();
        }

        assertThat(own.closeActions).hasSize(4);
    }
}
