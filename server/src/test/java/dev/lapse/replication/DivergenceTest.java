package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.client.Client;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DivergenceTest extends GroupTest {
    private final Member replica = replicaOf(primary.run("SET text v"));

    private void primarySends(String... lines) {
        write(primary.linkToReplica(), encoded(lines));
    }

    @Test
    void anUnknownCommandStopsTheReplicaAtItsOffset() {
        Member tail = replicaOf(replica);
        primarySends("SET a 1", "JSON.SET doc secret", "SET b 2");
        world.advance(5000);

        long offset = encoded("SET a 1").length();
        String cause =
                "at offset " + offset + " its command \"JSON.SET\" failed with \"ERR unknown command 'JSON.SET'\"";
        replica.expectInfo("replica_stop_cause", cause)
                .expectError("GET a", "MASTERDOWN This replica has stopped following its primary: " + cause)
                .expectInfo("slave_repl_offset", offset)
                .expectInfo("slave_priority", 0)
                .expectInfo("master_link_status", "down");
        tail.expectInfo("master_link_status", "down");
        primary.expectInfo("connected_slaves", 0).expectSyncs(1, 0);
    }

    @Test
    void anUnknownCommandInATransactionKeepsAllOfItFromRunning() {
        primarySends("MULTI", "SET a 1", "NEWER b", "EXEC");

        replica.expectInfo("slave_repl_offset", 0).run("REPLICAOF NO ONE").expect("EXISTS a", 0);
    }

    @Test
    void aHalfAppliedTransactionLeavesNoOffsetToResumeFrom() {
        Member sibling = replicaOf(primary);
        Wire link = (Wire) replica.node.engine().clients().all().stream()
                .filter(client -> client.kind() == Client.Kind.PRIMARY)
                .findFirst()
                .orElseThrow()
                .connection();
        write(link.peer(), encoded("MULTI", "SET a 1", "LPUSH text x", "EXEC"));
        assertThat(replica.info("replica_stop_cause")).contains("EXEC", "WRONGTYPE");

        sibling.follow(replica.run("REPLICAOF NO ONE")).expect("GET a", "1");
        replica.expectSyncs(1, 0);
    }

    @Test
    void malformedBytesStopItToo() {
        write(primary.linkToReplica(), "*1\r\n:5\r\n");

        assertThat(replica.info("replica_stop_cause")).contains("malformed");
    }

    @Test
    void replicaofBringsItBackWithAFullResync() {
        primarySends("INCR text");
        replica.expectError("GET text", "MASTERDOWN").follow(primary);

        replica.expect("GET text", "v").expectInfo("slave_priority", 100).expectInfo("replica_stop_cause", null);
        primary.expectSyncs(2, 0);
    }

    @Test
    void aWritableReplicaSkipsWhatFailsOnAKeyThatItTookOver() {
        primary.run("RPUSH taken a", "RPUSH deleted a");
        replica.run("CONFIG SET replica-read-only no", "SET taken mine", "DEL deleted");
        primary.run("RPUSH taken b", "LSET deleted 0 b", "MULTI", "RPUSH taken c", "SET other 1", "EXEC");

        replica.expect("MGET taken other", List.of("mine", "1")).expectInfo("unexpected_error_replies", 3);
        expectInStep(primary, replica);
    }

    @ParameterizedTest
    @ValueSource(strings = {"LPUSH text x", "SET taken v NEWOPTION", "NEWER taken"})
    void aWritableReplicaStillStopsAtOtherFailures(String command) {
        replica.run("CONFIG SET replica-read-only no", "SET taken mine");
        primarySends(command);

        replica.expectError("GET taken", "MASTERDOWN");
    }

    @Test
    void siblingsOfAPromotedWritableReplicaResyncInFull() {
        Member sibling = replicaOf(primary);
        replica.run("CONFIG SET replica-read-only no", "DEL text", "REPLICAOF NO ONE");

        sibling.follow(replica).expect("DBSIZE", 0);
    }

    @Test
    void aPromotedReplicasOwnKeysBecomeOrdinaryOnes() {
        replica.run("CONFIG SET replica-read-only no", "SET mine v PX 100", "REPLICAOF NO ONE");
        primary.follow(replica).run("DEBUG SET-ACTIVE-EXPIRE 0");
        replica.run("FAILOVER").expectInfo("master_link_status", "up");
        replicaOf(replica).expect("GET mine", "v");

        world.advance(200);
        replica.expectInfo("ghost_keys", 1);
    }

    @Test
    void aReplicaWithALowerLimitStillAppliesWhatThePrimaryAllowed() {
        replica.run("CONFIG SET proto-max-bulk-len 1mb");
        primary.run("SETRANGE a 2000000 x", "APPEND a y", "SETBIT b 16000000 1");

        replica.expect("STRLEN a", 2_000_002).expect("STRLEN b", 2_000_001);
    }
}
