package dev.lapse.command.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyCommandsTest extends NodeTest {
    @Test
    void aDeadlineFollowsItsKey() {
        client.run("SET a v PX 500", "RENAME a b", "COPY b c DB 1", "MOVE b 2", "SWAPDB 0 2");
        client.expect("PEXPIRETIME b", NOW + 500).run("SELECT 1").expect("PEXPIRETIME c", NOW + 500);
        assertThat(eventsOf(() -> world.advance(501))).containsExactly("expired b", "expired c");
    }

    @Test
    void aCopySharesNothing() {
        client.run("SETRANGE a 20000 x", "COPY a b", "SETRANGE a 0 y").expect("GETRANGE b 0 0", "\0");
        client.expect("COPY a b", 0)
                .expect("COPY a b REPLACE", 1)
                .expectError("COPY a a", "ERR source and destination");
    }

    @Test
    void expireConditions() {
        client.run("SET k v")
                .expect("EXPIRE k 10 XX", 0)
                .expect("EXPIRE k 10 GT", 0)
                .expect("EXPIRE k 10 LT", 1);
        client.expect("EXPIRE k 20 NX", 0)
                .expect("EXPIRE k 20 XX GT", 1)
                .expect("EXPIRE k 20 LT", 0)
                .expect("TTL k", 20);
        client.expectError("EXPIRE k 1 NX GT", "ERR NX and XX")
                .expectError("EXPIRE k 1 SOON", "ERR Unsupported option");
        client.expectError("PEXPIRE k 9223372036854775807", "ERR invalid expire time in 'pexpire'");
    }

    @Test
    void aDeadlineThatIsOverDeletes() {
        client.run("MSET a v b v");
        assertThat(effectsOf("EXPIRE a -1", "EXPIRE b 5 NX", "EXPIRE absent 5"))
                .containsExactly("DEL a", "PEXPIREAT b " + (NOW + 5000));
    }

    @Test
    void scanFilters() {
        client.run("MSET job:1 v web:1 v", "SADD job:2 m");
        client.expect("SCAN 0 MATCH job:* TYPE STRING", List.of("0", List.of("job:1")));
        client.expectError("SCAN x", "ERR invalid cursor").expectError("SCAN 0 COUNT 0", "ERR syntax");
    }

    @Test
    void idleTimeIsResetByUseAlone() {
        client.run("SET k v");
        world.advance(3000);
        client.run("TTL k", "TYPE k", "CLIENT NO-TOUCH ON", "GET k").expect("OBJECT IDLETIME k", 3);
        client.run("TOUCH k").expect("OBJECT IDLETIME k", 0);
    }

    @Test
    void aFlushIsSentEvenIfThereWasNothing() {
        assertThat(effectsOf("FLUSHALL ASYNC", "DEL absent")).containsExactly("FLUSHALL ASYNC");
    }

    @Test
    void cursorsFitAnIntAndMeetEachKeyOnce() {
        for (int n = 0; n < 3000; n++) {
            client.send("SET " + n + " v");
        }
        client.replies();
        List<Object> seen = new ArrayList<>();
        int cursor = 0;
        do {
            List<?> page = (List<?>) client.call("SCAN " + cursor + " COUNT 3");
            cursor = Integer.parseInt((String) page.get(0));
            seen.addAll((List<?>) page.get(1));
        } while (cursor != 0);
        assertThat(seen).hasSize(3000).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SCAN 0", "RANDOMKEY"})
    void theDeletesOfAListingAreNoTransactionUnlessItIsInOne(String line) {
        client.run("CONFIG SET expiry-mode redis-7.4", "DEBUG SET-ACTIVE-EXPIRE 0", "SET a 1 PX 1", "SET b 1 PX 1");
        world.advance(5);
        assertThat(effectsOf(line)).containsExactlyInAnyOrder("DEL a", "DEL b");
        client.run("SET a 1 PX 1");
        world.advance(5);
        assertThat(effectsOf("MULTI", "SET c 1", line, "SET d 1", "EXEC"))
                .startsWith("MULTI", "SET c 1")
                .endsWith("SET d 1", "EXEC");
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MAX_VALUE, Long.MAX_VALUE - 1, 1L << 62})
    void theLatestDeadlinesReadBackExactly(long deadline) {
        assertThat(effectsOf("SET a 1 PXAT " + deadline, "SET b 1", "PEXPIREAT b " + deadline))
                .containsExactly("SET a 1 PXAT " + deadline, "SET b 1", "PEXPIREAT b " + deadline);
        client.run("RENAME b c")
                .expect("PEXPIRETIME a", deadline)
                .expect("PTTL c", deadline - NOW)
                .expect("PERSIST c", 1);
    }
}
