package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GhostsTest extends GroupTest {
    @ParameterizedTest
    @CsvSource({"exact, 0, , -2, expired", "redis-7.4, 1, , -2, del", "redis-3.0, 1, owner, 0, del"})
    void aReplicaKeepsAGhostUntilThePrimaryDeletesIt(String mode, int counted, String value, int ttl, String event) {
        Member replica = replicaOf(primary, "--expiry-mode", mode, "--notify-keyspace-events", "EA");
        primary.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET lock owner PX 100");
        world.advance(1000);
        replica.expect("GET lock", value)
                .expect("TTL lock", ttl)
                .expect("DBSIZE", counted)
                .expectInfo("ghost_keys", 1);

        TestClient listener = replica.node.connect().run("PSUBSCRIBE __keyevent*");
        primary.expect("GET lock", null);
        assertThat(listener.replies())
                .containsExactly(List.of("pmessage", "__keyevent*", "__keyevent@0__:" + event, "lock"));
        replica.expectInfo("ghost_keys", 0);
    }

    @Test
    void aLateRenewalBringsTheKeyBack() {
        Member replica = replicaOf(primary);
        Wire link = primary.run("SET lock owner PX 100").linkToReplica();
        link.hold(true);
        primary.run("PEXPIRE lock 5000");
        world.advance(1000);
        replica.expect("DBSIZE", 0);

        link.hold(false);
        world.settle();
        replica.expect("PTTL lock", 4000);
    }

    @Test
    void aFullSyncCarriesGhosts() {
        primary.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET lock owner PX 100");
        world.advance(200);

        replicaOf(primary).expect("DBSIZE", 0).expectInfo("ghost_keys", 1);
    }

    @Test
    void aWritableReplicaExpiresOnlyItsOwnKeysAndPassesNoneOn() {
        Member replica = replicaOf(primary, "--replica-read-only", "no");
        Member tail = replicaOf(replica);
        primary.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET theirs v PX 100");
        replica.run("SET mine v PX 100").expectInfo("slave_expires_tracked_keys", 1);
        tail.expect("EXISTS mine", 0);
        replicaOf(replica).expect("KEYS *", List.of("theirs"));
        world.advance(200);

        replica.expectInfo("expired_keys", 1).expectInfo("ghost_keys", 1);
        expectInStep(primary, tail);
    }
}
