package dev.lapse.command.bits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.testing.NodeTest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class BitCommandsTest extends NodeTest {
    @Test
    void onlyABitThatChangesOrGrowsTheStringIsAnEffect() {
        assertThat(effectsOf("SETBIT b 7 0", "SETBIT b 7 0", "SETBIT b 7 1", "BITFIELD b SET u1 7 1 GET u8 0"))
                .containsExactly("SETBIT b 7 0", "SETBIT b 7 1");
        client.expectError("SETBIT b 4294967296 1", "ERR bit offset").expect("STRLEN b", 1);
    }

    @Test
    void offsetsEndAtOneGibWhateverTheLimitOnArguments() {
        long bits = 8L << 30;
        client.run("CONFIG SET proto-max-bulk-len 4gb").expect("GETBIT b " + (bits - 1), 0);
        client.expectError("GETBIT b " + bits, "ERR bit offset")
                .expectError("SETBIT b " + bits + " 1", "ERR bit offset");
        client.expectError("BITFIELD b SET u8 " + bits + " 1", "ERR bit offset");
    }

    @Test
    void rangesCountBytesOrBitsFromEitherEnd() {
        client.run("SET b \"\\x0f\\xff\"");
        client.expect("BITCOUNT b", 12)
                .expect("BITCOUNT b -1", 8)
                .expect("BITCOUNT b -1 99", 8)
                .expect("BITCOUNT b 2 -11 BIT", 2);
        client.expect("BITCOUNT b -9 -10", 0).expect("BITCOUNT b 9223372036854775807 9223372036854775807", 0);
        client.expect("BITPOS b 1", 4).expect("BITPOS b 0 1", 16).expect("BITPOS b 0 1 -1", -1);
    }

    @Test
    void aCombinationReplacesItsDestinationOrDeletesIt() {
        client.run("SET a ab EX 9", "SET b \"  \"").expect("BITOP XOR a a b", 2).expect("GET a", "AB");
        client.expect("TTL a", -1);
        assertThat(eventsOf("BITOP OR a absent")).containsExactly("del a");
    }

    @Test
    void aFailedFieldStillGrowsTheStringOnEveryNode() {
        assertThat(effectsOf(() -> client.expect("BITFIELD b OVERFLOW FAIL SET u2 #8 4", Arrays.asList((Object) null))))
                .hasSize(1);
        client.expect("STRLEN b", 3).expect("BITFIELD b OVERFLOW SAT INCRBY i4 0 99 SET i4 0 -1", List.of(7, 7));
        client.expectError("BITFIELD b SET u8 0 1 GET u64 0", "ERR Invalid bitfield type");
        client.expect("BITFIELD_RO b GET i4 0 GET u63 #9", List.of(-1, 0));
    }

    @Test
    void gettingFieldsNeedsOnlyTheRightToRead() {
        client.run("ACL SETUSER reader on nopass +@all %R~*", "AUTH reader any");

        client.expect("BITFIELD b GET u8 0", List.of(0)).expectError("BITFIELD b GET u8 0 SET u8 0 1", "NOPERM");
    }

    @Test
    void aPrimaryPassesOnTheCountThatItCaches() {
        client.expect("PFADD h a b c", 1).expect("PFADD h a", 0).expect("PFADD g c d", 1);

        assertThat(effectsOf("PFCOUNT h", "PFCOUNT h", "PFCOUNT g h")).containsExactly("PFCOUNT h");
        client.run("PFMERGE h g")
                .expect("PFCOUNT h", 4)
                .expect("PFDEBUG TODENSE h", 1)
                .expect("PFCOUNT h absent", 4);
    }

    @Test
    void countingOnAReplicaLeavesTheBytesAlone() {
        Object bytes = client.run("PFADD h a b c").call("GET h");
        node.engine().keyspace().role().follow(new PrimaryAddress("primary", 6379));

        client.expect("PFCOUNT h", 3).expect("GET h", bytes);
        assertThat(node.engine().keyspace().hasLocalWrites()).isFalse();
    }

    @Test
    void aMergeWithACorruptSourceChangesNothing() {
        client.run("PFADD good a", "PFADD bad a", "APPEND bad junk", "SET text hello");

        client.expectError("PFMERGE all good bad", "INVALIDOBJ").expect("EXISTS all", 0);
        client.expectError("PFADD text a", "WRONGTYPE Key is not a valid HyperLogLog")
                .expect("PFSELFTEST", "OK");
    }

    @Test
    void theNewerOperatorsTravelAsTheirResults() {
        client.run("MSET a c b a c b").expectError("BITOP DIFF d a", "ERR BITOP DIFF must be called with at least two");
        assertThat(effectsOf("BITOP ANDOR d a b", "BITOP ONE d none")).containsExactly("SET d a", "DEL d");
        client.run("BITOP ONE d a b c").expect("BITCOUNT d", 0);
    }
}
