package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Redis 8.8 and Valkey 9.1 say on a replication link. */
class NewerPeersTest extends GroupTest {
    private static final String NAME = "0123456789012345678901234567890123456789";

    private void primarySends(String... lines) {
        write(primary.linkToReplica(), encoded(lines));
    }

    @Test
    void aReplicaStatesTheVersionWhoseSnapshotsItReads() {
        replicaOf(primary.run("CONFIG SET slowlog-log-slower-than 0"));

        assertThat(primary.client.call("SLOWLOG GET -1").toString()).contains("[REPLCONF, version, 9.0.0]");
    }

    @Test
    void aPrimaryTakesTheHintsOfRedis8() {
        primary.expect("REPLCONF rdb-no-compress 1 rdb-no-checksum 1", "OK")
                .expectError("REPLCONF rdb-no-checksum 2", "ERR value is out of range");
    }

    /** By CLUSTER KEYSLOT, "foo" is in slot 12182, "bar" in 5061 and "{}foo" in 9500. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CLUSTER FLUSHSLOT 12182",
                "CLUSTER FLUSHSLOT 12182 ASYNC",
                "TRIMSLOTS RANGES 2 0 5060 9501 12182"
            })
    void aSlotIsDeletedWithItsGhostsAndStaysSoAfterARestart(String line) {
        primary.run(
                "DEBUG SET-ACTIVE-EXPIRE 0",
                "MSET foo 1 a{foo}{bar} 1 bar 1 {}foo 1",
                "SET {foo}ghost 1 PX 10",
                "SELECT 1",
                "SET foo 1");
        Member replica = startWithDisk("--appendonly", "yes").follow(primary);
        world.advance(1000);
        replica.expectInfo("ghost_keys", 1);

        primarySends(line);

        replica.expectInfo("replica_stop_cause", null)
                .expectInfo("ghost_keys", 0)
                .expectInfo("live_keys", 2);
        replica.killAndBoot();
        replica.expectInfo("live_keys", 2).expect("EXISTS bar {}foo", 2);
    }

    @Test
    void theBookkeepingOfAMoveIsSteppedOver() {
        Member replica = replicaOf(primary);
        primarySends(
                "CLUSTER SYNCSLOTS ESTABLISH SOURCE " + NAME + " NAME " + NAME + " SLOTSRANGE 0 10",
                "CLUSTER SYNCSLOTS FINISH STATE success NAME " + NAME,
                "CLUSTER SETSLOT 5 MIGRATING " + NAME,
                "SET k v");

        replica.expect("GET k", "v");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CLUSTER FLUSHSLOT 12182", "TRIMSLOTS RANGES 1 0 16383", "CLUSTER SYNCSLOTS CONF"})
    void clientsCannotDeleteSlots(String line) {
        primary.run("SET foo 1")
                .expectError(line, "ERR This instance has cluster support disabled")
                .expect("DBSIZE", 1);
    }

    @ParameterizedTest
    @CsvSource({
        "ARSET a 0 v, ARSET",
        "VADD v VALUES 1 1 e, VADD",
        "TRIMSLOTS RANGES 1 9 3, TRIMSLOTS",
        "CLUSTER FLUSHSLOT 16384, range slot"
    })
    void whatCannotBeAppliedStopsTheReplicaByName(String line, String name) {
        Member replica = replicaOf(primary);
        primarySends(line);

        assertThat(replica.info("replica_stop_cause")).contains(name);
    }
}
