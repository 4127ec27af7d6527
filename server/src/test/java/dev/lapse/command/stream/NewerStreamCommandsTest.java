package dev.lapse.command.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The stream commands of Redis 8. */
class NewerStreamCommandsTest extends NodeTest {
    /** Entries 1 to 6, of which the group has read four. */
    @BeforeEach
    void fill() {
        for (int n = 1; n <= 6; n++) {
            client.run("XADD s " + n + " f v");
        }
        client.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g w COUNT 4 STREAMS s >");
    }

    private static List<Object> claimed(int id, long idleMillis, long deliveries) {
        return List.of(id + "-0", List.of("f", "v"), idleMillis, deliveries);
    }

    private static List<Object> read(Object... entries) {
        return List.of(List.of("s", List.of(entries)));
    }

    private String info(String line) {
        return client.call("XINFO " + line).toString();
    }

    @Test
    void deletesMindTheReferencesAndTravelAsOlderCommands() {
        assertThat(effectsOf(() -> client.expect("XDELEX s ACKED IDS 3 1 5 9", List.of(2, 2, 2))))
                .isEmpty();
        assertThat(effectsOf(() -> client.expect("XACKDEL s g ACKED IDS 3 1 1 5", List.of(1, -1, -1))))
                .containsExactly("MULTI", "XACK s g 1-0", "XDEL s 1-0", "EXEC");
        assertThat(eventsOf(() -> client.expect("XDELEX s IDS 2 2 9", List.of(1, -1))))
                .containsExactly("xdel s");
        assertThat(effectsOf(() -> client.expect("XDELEX s IDS 1 2 DELREF", List.of(-1))))
                .containsExactly("XACK s g 2-0");
        client.expectError("XDELEX s IDS 2 3 x", "ERR Invalid stream ID").expect("XLEN s", 4);
    }

    @Test
    void trimsMindTheReferences() {
        assertThat(effectsOf("XTRIM s DELREF MAXLEN 5"))
                .containsExactly("MULTI", "XACK s g 1-0", "XTRIM s MAXLEN = 5", "EXEC");
        client.run("XACK s g 2 4");
        assertThat(effectsOf(() -> client.expect("XTRIM s ACKED MAXLEN 0", 2)))
                .endsWith("XDEL s 4-0", "XTRIM s MAXLEN = 3", "EXEC");
        assertThat(info("STREAM s")).contains("max-deleted-entry-id, 0-0", "recorded-first-entry-id, 3-0");
    }

    @Test
    void claimTakesTheReleasedThenTheIdleThenTheNew() {
        world.advance(50);
        client.run("XCLAIM s g w 0 1").expect("XNACK s g SILENT IDS 3 4 3 6", 2).run("XDEL s 3");
        client.expect(
                "XREADGROUP GROUP g v CLAIM 50 COUNT 3 STREAMS s >",
                read(claimed(4, NOW + 50, 0), claimed(2, 50, 1), claimed(5, 0, 0)));
        client.expect("XPENDING s g 2 3 9", List.of(List.of("2-0", "v", 0, 2), List.of("3-0", "", -1, 0)));
    }

    @Test
    void aWaitingClaimWakesByTimeAndByARelease() {
        client.run("XGROUP SETID s g $", "XACK s g 2 3 4");
        TestClient first = waiting("XREADGROUP GROUP g v BLOCK 0 CLAIM 2500 STREAMS s >");
        world.advance(2499);
        assertThat(first.replies()).isEmpty();
        world.advance(5);
        assertThat(first.replies().toString()).contains("1-0");
        TestClient second = waiting("XREADGROUP GROUP g u BLOCK 0 CLAIM 2500 STREAMS s >");
        client.run("XNACK s g FAIL IDS 1 1");
        assertThat(second.replies().toString()).contains("1-0");
    }

    @Test
    void aMessageIsRememberedForATimeAndUpToACount() {
        assertThat(info("STREAM s")).doesNotContain("idmp");
        client.run("CONFIG SET stream-idmp-maxsize 2", "XCFGSET s IDMP-DURATION 1");
        client.expect("XADD s IDMP p a * f v", NOW + "-0").expect("XADD s IDMP q a * f v", NOW + "-1");
        world.advance(999);
        client.expect("XADD s IDMP p a * f w", NOW + "-0").run("XADD s IDMP p b * f v");
        world.advance(1);
        assertThat(info("STREAM s")).contains("pids-tracked, 1, iids-tracked, 1, iids-added, 3, iids-duplicates, 1");
        client.expect("XADD s IDMP p a * f v", (NOW + 1000) + "-0").run("XADD s IDMP p c * f v");
        client.expect("XADD s IDMP p b * f v", (NOW + 1000) + "-2")
                .expectError("XADD s IDMP p d 9-* f v", "ERR syntax error, IDMP");
    }

    @Test
    void aLargeHistoryGoesThroughADumpAndIsFreedOnceItIsOld() {
        long before = (Long) client.call("MEMORY USAGE s");
        for (int n = 0; n < 5000; n++) {
            client.send("XADD s IDMP p" + n % 70 + " m" + n + " MAXLEN 6 * f v");
        }
        client.replies();
        client.callWords("RESTORE", "t", 0, client.call("DUMP s").toString().getBytes(StandardCharsets.ISO_8859_1));
        client.expect("XADD t IDMP p3 m4903 * f v", NOW + "-4903");
        assertThat(info("STREAM t")).contains("pids-tracked, 70, iids-tracked, 5000");
        world.jump(100_000);
        for (int n = 0; n < 50; n++) {
            client.run("XADD s IDMP p n" + n + " MAXLEN 6 * f v");
        }
        assertThat((Long) client.call("MEMORY USAGE s")).isLessThan(before + 50_000);
    }

    @Test
    void theLagIsRightAfterATrimAndTheCountReadIsClamped() {
        client.run("XTRIM s MAXLEN 1");
        assertThat(info("GROUPS s")).endsWith("lag, 1]]");
        client.run("XREADGROUP GROUP g w STREAMS s >");
        assertThat(info("GROUPS s")).endsWith("entries-read, 6, lag, 0]]");
        assertThat(effectsOf("XGROUP SETID s g 6 ENTRIESREAD 99")).containsExactly("XGROUP SETID s g 6 ENTRIESREAD 6");
    }

    @Test
    void aBacklogThatCannotBeTrimmedNeedsNoMemoryToTrim() {
        TestClient tight = node.limitMemory(48 << 20).connect().run("XGROUP CREATE s g 0 MKSTREAM");
        for (int n = 1; n <= 200_000; n += 10_000) {
            tight.callWords(
                    "EVAL", "for n = " + n + ", " + (n + 9999) + " do redis.call('XADD', 's', n, 'f', 'v') end", 0);
        }
        tight.run("XREADGROUP GROUP g w COUNT 2 STREAMS s >", "XACK s g 2")
                .expect("XTRIM s ACKED MAXLEN 0", 1)
                .expect("XLEN s", 199_999);
    }
}
