package dev.lapse.command.list;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListCommandsTest extends NodeTest {
    @Test
    void pushesPopsAndRanges() {
        client.expect("LPUSHX l a", 0).expect("RPUSH l c d e", 3).expect("LPUSH l b a", 5);
        client.expect("LRANGE l -100 1", List.of("a", "b"))
                .expect("LRANGE l -2 9223372036854775807", List.of("d", "e"));
        client.expect("LRANGE l 3 1", List.of()).expect("LINDEX l -1", "e").expect("LINDEX l -6", null);
        client.expect("LPOP l", "a").expect("RPOP l 2", List.of("e", "d")).expect("LPOP l 0", List.of());
        client.expect("LMPOP 2 none l RIGHT COUNT 9", List.of("l", List.of("c", "b")))
                .expect("EXISTS l", 0);
        assertThat(client.send("LPOP l").send("LPOP l 1").rawReplies()).isEqualTo("$-1\r\n*-1\r\n");
    }

    @Test
    void editsAndSearches() {
        client.run("RPUSH l a b a c a")
                .expect("LPOS l a RANK -2", 2)
                .expect("LPOS l a COUNT 0 MAXLEN 4", List.of(0, 2));
        client.expect("LINSERT l AFTER a x", 6)
                .expect("LINSERT l BEFORE z x", -1)
                .expect("LREM l -2 a", 2);
        client.expect("LSET l -1 y", "OK").expect("LTRIM l 1 -1", "OK").expect("LRANGE l 0 -1", List.of("x", "b", "y"));
        client.expectError("LSET l 3 y", "ERR index out of range").expectError("LSET none 0 y", "ERR no such key");
        client.expectError("LPOS l a RANK 0", "ERR RANK can't be zero").expectError("LMPOP 9 l LEFT", "ERR syntax");
    }

    @Test
    void aListKeepsItsDeadlineAsItGrowsAndShrinks() {
        client.run("RPUSH l first", "PEXPIRE l 500", "RPUSH l" + " element".repeat(1000));
        client.expect("OBJECT ENCODING l", "quicklist").run("LTRIM l 0 1");
        client.expect("OBJECT ENCODING l", "listpack").expect("PTTL l", 500).expect("LINDEX l 0", "first");
    }

    @Test
    void aMoveToTheWrongTypeLosesNothing() {
        client.run("RPUSH l a", "SET s v")
                .expectError("LMOVE l s LEFT LEFT", "WRONGTYPE")
                .expect("LLEN l", 1);
    }

    @Test
    void aListOfOneRotatesWithoutLosingItsKey() {
        client.run("RPUSH l a", "PEXPIRE l 500");
        assertThat(eventsOf("RPOPLPUSH l l")).containsExactly("lpush l", "rpop l");
        client.expect("PTTL l", 500);
        assertThat(eventsOf("LMOVE l m LEFT RIGHT")).containsExactly("rpush m", "lpop l", "del l");
    }

    @Test
    void theLongestWaiterIsServedFirst() {
        TestClient first = waiting("BLPOP other q 0");
        TestClient second = waiting("BLMPOP 0 1 q LEFT COUNT 2");
        TestClient third = waiting("BRPOP q 0");
        assertThat(effectsOf("RPUSH q a b c")).containsExactly("RPUSH q a b c", "LPOP q", "LPOP q 2");
        assertThat(first.replies()).containsExactly(List.of("q", "a"));
        assertThat(second.replies()).containsExactly(List.of("q", List.of("b", "c")));
        assertThat(third.replies()).isEmpty();
    }

    @Test
    void aMoveWakesThoseWhoWaitForItsDestination() {
        TestClient last = waiting("BLPOP c 0");
        waiting("BRPOPLPUSH b c 0");
        waiting("BLMOVE a b LEFT RIGHT 0");
        assertThat(effectsOf("LPUSH a job"))
                .containsExactly("LPUSH a job", "LMOVE a b LEFT RIGHT", "RPOPLPUSH b c", "LPOP c");
        assertThat(last.replies()).containsExactly(List.of("c", "job"));
    }

    @Test
    void aWaitEndsAtItsTimeoutAndTheNextCommandRuns() {
        TestClient waiter = waiting("BLPOP q 0.25").send("PING");
        world.advance(249);
        assertThat(waiter.replies()).isEmpty();
        world.advance(2);
        assertThat(waiter.rawReplies()).isEqualTo("*-1\r\n+PONG\r\n");
        client.expectError("BLPOP q -1", "ERR timeout is negative")
                .expectError("BLPOP q 1e17", "ERR timeout is out of range");
    }

    @Test
    void aWaiterSeesOnlyWhatATransactionLeaves() {
        TestClient waiter = waiting("BLPOP q 0");
        client.run("MULTI", "RPUSH q gone", "DEL q", "SET q text", "EXEC");
        assertThat(waiter.replies()).isEmpty();
        client.run("RPUSH other kept", "RENAME other q");
        assertThat(waiter.replies()).containsExactly(List.of("q", "kept"));
    }

    @Test
    void aWaiterThatHasLeftTakesNothing() {
        waiting("BLPOP q 0").close();
        client.expect("RPUSH q a", 1).expect("LLEN q", 1);
    }

    @Test
    void nothingWaitsInATransaction() {
        client.run("MULTI", "BLPOP q 0", "BLMOVE q r LEFT LEFT 0");
        assertThat(client.send("EXEC").rawReplies()).isEqualTo("*2\r\n*-1\r\n$-1\r\n");
    }

    @Test
    void whatChangesNothingHasNoEffect() {
        client.run("RPUSH l a");
        assertThat(effectsOf(
                        "LTRIM l 0 -1",
                        "LREM l 0 b",
                        "LPOP l 0",
                        "LINSERT l AFTER b c",
                        "RPUSHX m a",
                        "LMPOP 1 m LEFT"))
                .isEmpty();
    }
}
