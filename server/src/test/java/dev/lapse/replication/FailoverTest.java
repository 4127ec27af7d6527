package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverTest extends GroupTest {
    private final Member sibling = replicaOf(primary);
    private final Member heir = replicaOf(primary);

    private String toHeir() {
        return "FAILOVER TO 127.0.0.1 " + heir.node.port();
    }

    @Test
    void aPromotedReplicaExpiresWhatItInheritedAndTheOthersResume() {
        Member tail = replicaOf(heir);
        primary.run("DEBUG SET-ACTIVE-EXPIRE 0", "SELECT 1", "SET lock owner PX 100");
        world.advance(200);
        heir.run("MULTI", "SLAVEOF NO ONE", "CLIENT KILL TYPE normal", "EXEC")
                .expectInfo("master_replid2", primary.info("master_replid"));
        sibling.follow(heir);
        primary.follow(heir);
        world.advance(200);

        heir.expectSyncs(1, 3).expectInfo("expired_keys", 1).expect("CONFIG GET replicaof", List.of("replicaof", ""));
        for (Member member : List.of(primary, sibling, tail)) {
            expectInStep(heir, member.expectInfo("ghost_keys", 0));
        }
    }

    @Test
    void aFormerPrimaryThatWentFurtherLosesThoseWrites() {
        heir.run("REPLICAOF NO ONE", "SET k heir");
        primary.run("MULTI", "SET k old", "SET lost 1", "REPLICAOF 127.0.0.1 " + heir.node.port(), "EXEC");

        primary.expect("GET k", "heir").expect("EXISTS lost", 0);
        heir.expectSyncs(1, 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"BLPOP a b 0", "XREAD BLOCK 0 STREAMS s $", "WAIT 3 0", "WAITAOF 0 3 0"})
    void demotionHangsUpOnBlockedClients(String line) {
        TestClient waiter = primary.node.connect().send(line).send("PING");
        world.settle();
        primary.follow(start());

        assertThat(waiter.rawReplies()).startsWith("-UNBLOCKED").doesNotContain("PONG");
        assertThat(waiter.isClosed()).isTrue();
    }

    @Test
    void failoverWaitsForTheHeirAndHoldsWritesMeanwhile() {
        Wire link = primary.linkToReplica();
        link.hold(true);
        primary.run("SET k v", toHeir()).expectInfo("master_failover_state", "waiting-for-sync");
        TestClient writer = primary.node.connect().send("SET k late");
        world.advance(15_000);
        assertThat(writer.replies()).isEmpty();
        primary.expectError("REPLICAOF NO ONE", "ERR REPLICAOF not allowed")
                .expectError("FAILOVER", "ERR FAILOVER already");

        link.hold(false);
        assertThat(writer.rawReplies()).startsWith("-READONLY");
        world.advance(200);
        heir.expectInfo("role", "master").expectSyncs(0, 1).expect("APPEND k w", 2);
        primary.expectInfo("master_failover_state", "no-failover");
        sibling.expect("GET k", "vw");
    }

    @Test
    void withoutATargetTheFirstToCatchUpTakesOver() {
        primary.linkToReplica().hold(true);
        primary.run("SET k v", "FAILOVER").expectInfo("master_port", sibling.node.port());

        sibling.expect("APPEND k w", 2);
    }

    @Test
    void aTimeoutOrAbortLetsWritesGoOn() {
        primary.linkToReplica().hold(true);
        primary.run("SET k v", toHeir() + " TIMEOUT 500");
        world.advance(500);

        primary.expect("APPEND k w", 2).run(toHeir(), "FAILOVER ABORT").expect("APPEND k x", 3);
    }

    @Test
    void forceHandsOverToAnHeirThatIsBehind() {
        primary.linkToReplica().hold(true);
        primary.run("SET k v", toHeir() + " FORCE TIMEOUT 500");
        world.advance(600);

        expectInStep(heir, primary.expect("EXISTS k", 0));
    }

    @Test
    void anHeirThatDeclinesLeavesThePrimaryInCharge() {
        primary.linkToReplica().hold(true);
        primary.run("SET k v", toHeir() + " FORCE TIMEOUT 500");
        heir.follow(start());
        world.advance(600);

        primary.expectInfo("role", "master").expect("APPEND k w", 2);
        heir.expectInfo("role", "slave");
    }

    @Test
    void failoverChecksItsArguments() {
        primary.expectError("FAILOVER ABORT", "ERR No failover in progress.")
                .expectError("FAILOVER TIMEOUT 0", "ERR FAILOVER timeout must be greater than 0")
                .expectError("FAILOVER TO nowhere", "ERR syntax error")
                .expectError("FAILOVER TO nowhere 1", "ERR FAILOVER target HOST and PORT is not a replica.")
                .expectError(toHeir() + " FORCE", "ERR FAILOVER with force option requires");
        heir.expectError("FAILOVER", "ERR FAILOVER is not valid when server is a replica.");
        start().expectError("FAILOVER", "ERR FAILOVER requires connected replicas.");
    }

    @Test
    void waitCountsTheReplicasThatHaveTheWrite() {
        Wire link = primary.linkToReplica();
        link.hold(true);
        primary.run("SET k v").expect("WAIT 1 0", 1).client.send("WAIT 2 300");
        world.advance(300);
        assertThat(primary.client.replies()).containsExactly(1L);

        assertThat(primary.client.send("WAIT 2 0").replies()).isEmpty();
        link.hold(false);
        assertThat(primary.client.replies()).containsExactly(2L);
        heir.expectError("WAIT 1 0", "ERR WAIT cannot be used with replica instances");
    }

    @Test
    void writesNeedEnoughCurrentReplicas() {
        Wire acknowledgements = primary.linkToReplica().peer();
        primary.run("CONFIG SET min-replicas-to-write 2 min-replicas-max-lag 2", "SET k v");
        acknowledgements.hold(true);
        world.advance(3000);
        primary.expectError("SET k w", "NOREPLICAS").expect("GET k", "v").expectInfo("min_slaves_good_slaves", 1);

        acknowledgements.hold(false);
        world.settle();
        primary.run("SET k w");
    }

    @Test
    void aReplicaTellsSentinelWhetherToPromoteAndAnnounceIt() {
        Member replica = replicaOf(primary).expectInfo("slave_priority", 100).expectInfo("replica_announced", 1);

        replica.run("CONFIG SET replica-priority 0 replica-announced no");
        replica.expectInfo("slave_priority", 0).expectInfo("replica_announced", 0);
    }

    @Test
    void aReplicaCanRefuseToServeStaleData() {
        primary.run("SET k v").node.stop();
        world.settle();

        heir.expect("GET k", "v")
                .run("CONFIG SET replica-serve-stale-data no")
                .expectError("GET k", "MASTERDOWN Link with MASTER is down")
                .run("REPLICAOF NO ONE")
                .expect("GET k", "v");
    }
}
