package dev.lapse.command.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamCommandsTest extends NodeTest {
    static List<Object> entry(String id) {
        return List.of(id, List.of("f", "v"));
    }

    @Test
    void idsFollowTheClockButNeverGoBack() {
        client.expect("XADD s * f v", NOW + "-0").expect("XADD s * f v", NOW + "-1");
        client.expect("XADD s 18446744073709551615-* f v", "18446744073709551615-0");
        client.expect("XADD s * f v", "18446744073709551615-1");
        client.expectError("XADD s 5-* f v", "ERR The ID specified in XADD is equal or smaller");
        client.expectError("XADD s 18446744073709551616-0 f v", "ERR Invalid stream ID");
        client.run("XSETID s 18446744073709551615-18446744073709551615");
        client.expectError("XADD s * f v", "ERR The stream has exhausted");
    }

    @Test
    void aRefusedEntryCreatesNoKey() {
        client.expectError("XADD s 0-0 f v", "ERR The ID specified in XADD must be greater");
        client.expectError("XADD s * f v g", "ERR wrong number").expect("XADD s NOMKSTREAM * f v", null);
        client.expect("XTRIM s MAXLEN 0", 0).expect("XACK s g 1", 0).expect("EXISTS s", 0);
    }

    @Test
    void effectsCarryTheIdAndTheExactLengthLeft() {
        addEntries(250);
        assertThat(effectsOf("XADD s MAXLEN ~ 120 * f v", "XTRIM s MINID ~ 150", "XTRIM s MINID ~ 220"))
                .containsExactly("XADD s MAXLEN = 151 " + NOW + "-0 f v", "XTRIM s MAXLEN = 51");
        assertThat(eventsOf("XADD s MAXLEN 1 * f v")).containsExactly("xadd s", "xtrim s");
    }

    @Test
    void longRangesAreWholeInBothDirections() {
        addEntries(2100);
        assertThat((List<?>) client.call("XRANGE s (1 +")).hasSize(2099).doesNotHaveDuplicates();
        assertThat((List<?>) client.call("XREVRANGE s + - COUNT 2048"))
                .hasSize(2048)
                .last()
                .isEqualTo(entry("53-0"));
    }

    @Test
    void aWaitingReaderGetsAllThatFollowsTheEndAsItWas() {
        addEntries(1);
        TestClient reader = waiting("XREAD BLOCK 0 STREAMS other s $ $");

        client.run("MULTI", "XADD s 2 f v", "XADD s 3 f v", "EXEC");

        assertThat(reader.replies()).containsExactly(List.of(List.of("s", List.of(entry("2-0"), entry("3-0")))));
    }

    @Test
    void aWaitEndsWithNilAndNeverStartsInATransaction() {
        TestClient reader = node.connect().send("XREAD BLOCK 50 STREAMS s $");
        world.advance(51);
        assertThat(reader.rawReplies()).isEqualTo("*-1\r\n");

        client.run("MULTI", "XREAD BLOCK 0 STREAMS s $");
        assertThat(client.send("EXEC").rawReplies()).isEqualTo("*1\r\n*-1\r\n");
    }

    @Test
    void plusReadsTheNewestEntryThatIsLeft() {
        addEntries(3);
        client.run("XDEL s 3", "HELLO 3").expect("XREAD STREAMS s +", Map.of("s", List.of(entry("2-0"))));
    }

    private void addEntries(int count) {
        for (int id = 1; id <= count; id++) {
            client.send("XADD s " + id + " f v");
        }
        assertThat(client.replies()).hasSize(count);
    }
}
