package dev.lapse.command.string;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class StringCommandsTest extends NodeTest {
    @Test
    void aLockIsHeldUntilJustPastItsDeadline() {
        client.expect("SET job owner NX PX 100", "OK").expect("SET job thief NX PX 100", null);
        world.advance(100);
        client.expect("GET job", "owner").expect("PTTL job", 0);
        world.advance(1);
        client.expect("GET job", null).expect("SET job thief NX", "OK");
    }

    @Test
    void conditionsOnTheOldValue() {
        client.expect("SET k a IFEQ a", null).expect("SET k a IFNE b", "OK");
        client.expect("SET k b IFEQ x GET", "a").expect("SET k b IFEQ a GET", "a");
        client.expect("DELIFEQ k a", 0).expect("DELEX k IFDEQ " + client.call("DIGEST k"), 1);
        client.expectError("SET k v NX IFEQ a", "ERR syntax").expectError("SET k v EX 1 KEEPTTL", "ERR syntax");
        client.expectError("SET k v EX 0", "ERR invalid expire time in 'set'");
        client.expectError("SET k v EX 9223372036854775807", "ERR invalid expire time in 'set'");
    }

    @Test
    void effectsAreAbsoluteAndPlain() {
        assertThat(effectsOf("SET k 1 NX EX 30", "SET k 2 NX", "SET k 2 IFEQ 1 KEEPTTL GET", "INCRBYFLOAT k 0.1"))
                .containsExactly("SET k 1 PXAT " + (NOW + 30_000), "SET k 2 KEEPTTL", "SET k 2.1 KEEPTTL");
        assertThat(effectsOf("GETEX k PX 5", "GETEX k PERSIST", "GETDEL k"))
                .containsExactly("PEXPIREAT k " + (NOW + 5), "PERSIST k", "DEL k");
        assertThat(effectsOf("MSETEX 2 a 1 b 2 NX PX 7"))
                .containsExactly("MULTI", "SET a 1 PXAT " + (NOW + 7), "SET b 2 PXAT " + (NOW + 7), "EXEC");
    }

    @Test
    void aDeadKeyIsDeletedAheadOfTheCommandThatMetIt() {
        client.run("SET n 5 PX 10");
        world.jump(11);
        assertThat(effectsOf("INCR n")).containsExactly("MULTI", "DEL n", "INCR n", "EXEC");
        client.expect("GET n", "1");
    }

    @Test
    void stringsGrowFromRecordToHeapAndKeepTheirDeadline() {
        client.run("SET s ab EX 10").expect("APPEND s cd", 4).expect("SETRANGE s 50000 z", 50_001);
        client.expect("GETRANGE s 2 4", "cd\0").expect("GETRANGE s -1 -1", "z").expect("TTL s", 10);
        client.expectError("SETRANGE s 536870912 z", "ERR string exceeds");
        client.expect("APPEND empty ''", 0).expect("MGET empty absent", Arrays.asList("", null));
    }

    @Test
    void aRangeIsClampedToTheString() {
        client.run("MSET s abc empty ''").expect("GETRANGE s -9 9", "abc").expect("GETRANGE s 0 -9", "a");
        client.expect("GETRANGE s 3 9", "").expect("GETRANGE s -8 -9", "").expect("GETRANGE empty 0 -1", "");
    }

    @Test
    void countersRefuseWhatDoesNotFit() {
        client.run("SET n 9223372036854775807").expectError("INCR n", "ERR increment or decrement would overflow");
        client.run("SET n -9223372036854775807")
                .expect("DECR n", Long.MIN_VALUE)
                .expect("INCR n", Long.MIN_VALUE + 1);
        client.run("SET n 01").expectError("INCR n", "ERR value is not an integer");
        client.run("INCRBYFLOAT f 0.1", "INCRBYFLOAT f 0.1").expect("INCRBYFLOAT f 0.1", "0.3");
        client.expectError("INCRBYFLOAT f inf", "ERR increment would produce NaN");
    }

    @Test
    void longestCommonSubsequence() {
        client.run("MSET a expiry b empire").expect("LCS a b", "epir").expect("LCS a b LEN", 4);
        client.expect(
                "LCS a b IDX MINMATCHLEN 2 WITHMATCHLEN",
                List.of("matches", List.of(List.of(List.of(2, 4), List.of(2, 4), 3)), "len", 4));
    }

    @Test
    void events() {
        assertThat(eventsOf("SET k 1 EX 5", "INCR k", "APPEND k 0", "GETDEL k"))
                .containsExactly("set k", "expire k", "incrby k", "append k", "del k");
    }
}
