package dev.lapse.command.stream;

import static dev.lapse.command.stream.StreamCommandsTest.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConsumerGroupsTest extends NodeTest {
    @BeforeEach
    void createGroup() {
        client.run("XGROUP CREATE s g 0 MKSTREAM");
    }

    @Test
    void aDeliveryIsPassedOnAsAClaimAndAPosition() {
        client.run("XADD s 1 f v", "XADD s 2 f v");
        assertThat(effectsOf("XREADGROUP GROUP g a COUNT 1 STREAMS s >"))
                .containsExactly(
                        "MULTI",
                        "XCLAIM s g a 0 1-0 TIME " + NOW + " RETRYCOUNT 1 FORCE JUSTID LASTID 1-0",
                        "XGROUP SETID s g 1-0 ENTRIESREAD 1",
                        "EXEC");
        assertThat(effectsOf("XREADGROUP GROUP g a NOACK STREAMS s >", "XREADGROUP GROUP g b STREAMS s >"))
                .containsExactly("XGROUP SETID s g 2-0 ENTRIESREAD 2", "XGROUP CREATECONSUMER s g b");
    }

    @Test
    void onlyIdleEntriesAreClaimedAndRemovedOnesAreForgotten() {
        client.run("XADD s 1 f v", "XADD s 2 f v", "XREADGROUP GROUP g a STREAMS s >", "XDEL s 2");
        world.advance(99);
        client.expect("XCLAIM s g b 100 1", List.of());
        world.advance(1);

        client.expect("XAUTOCLAIM s g b 100 -", List.of("0-0", List.of(entry("1-0")), List.of("2-0")));

        world.advance(7);
        client.expect("XPENDING s g IDLE 7 - + 9", List.of(List.of("1-0", "b", 7, 2)));
    }

    @Test
    void eachEntryGoesToTheConsumerThatWaitedLongest() {
        TestClient first = waitingAs("a");
        TestClient second = waitingAs("b");

        client.run("XADD s 1 f v");

        assertThat(first.replies()).containsExactly(List.of(List.of("s", List.of(entry("1-0")))));
        assertThat(second.replies()).isEmpty();
    }

    @Test
    void aWaitingConsumerHearsThatItsGroupIsGone() {
        TestClient consumer = waitingAs("a");

        client.run("XGROUP DESTROY s g");

        assertThat(consumer.replies())
                .containsExactly(new Resp.Failure(
                        "NOGROUP No such key 's' or consumer group 'g' in XREADGROUP with GROUP option"));
    }

    @Test
    void readingAndAcknowledgingDisturbNoWatch() {
        client.run("XADD s 1 f v", "WATCH s");
        node.connect().run("XREADGROUP GROUP g a STREAMS s >").expect("XACK s g 1", 1);

        client.run("MULTI").expect("EXEC", List.of());
    }

    @Test
    void destroyingAGroupDisturbsAWatch() {
        client.run("WATCH s");
        node.connect().run("XGROUP DESTROY s g");
        client.run("MULTI").expect("EXEC", null);
    }

    @Test
    void aBadIdForOneStreamDeliversNothingFromAnother() {
        client.run("XADD s 1 f v").expectError("XREADGROUP GROUP g a STREAMS s s > x", "ERR Invalid stream ID");

        client.expect("XINFO CONSUMERS s g", List.of());
    }

    private TestClient waitingAs(String name) {
        return waiting("XREADGROUP GROUP g " + name + " BLOCK 0 STREAMS s >");
    }
}
