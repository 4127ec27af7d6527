package dev.lapse.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestartTest extends GroupTest {
    private Member loggingReplica() {
        return startWithDisk("--appendonly", "yes", "--replicaof", "127.0.0.1", "" + primary.node.port());
    }

    @Test
    void aKilledReplicaResumesFromItsLog() {
        primary.run("SET synced 1");
        Member replica = loggingReplica();
        primary.run("SELECT 4", "INCR n");
        replica.node.crash(replica.node.disk().afterKill());
        primary.run("INCR n");
        replica.boot();
        world.settle();

        replica.expect("GET synced", "1").run("SELECT 4").expect("GET n", "2");
        primary.expectSyncs(1, 1);
    }

    @Test
    void aFullSyncWaitsWhileTheDataHasToStandStill() {
        primary.run("SET synced 1");
        Member replica = start().run("CLIENT PAUSE 500 WRITE").follow(primary);
        replica.expect("DBSIZE", 0);

        world.advance(700);
        replica.expect("GET synced", "1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET k mine", "DEL k", "FLUSHALL"})
    void aWritableReplicaResyncsInFull(String write) {
        Member replica = loggingReplica();
        primary.run("SET k theirs");
        replica.run("CONFIG SET replica-read-only no", write);
        primary.run("SET later 1");
        replica.killAndBoot();
        world.settle();

        replica.expect("GET k", "theirs");
        primary.expectSyncs(2, 0);
    }

    @ParameterizedTest
    @CsvSource({"appendonly, yes", "save, 3600 1"})
    void aCleanlyRestartedPrimaryIsResumedAndSendsTheDeletesThatFellDue(String directive, String value) {
        Member leader = startWithDisk("--" + directive, value);
        Member replica = replicaOf(leader);
        leader.run("SET kept v", "SET lock owner PX 500").client.send("SHUTDOWN");
        world.advance(1000);
        leader.boot();
        world.advance(1000);

        expectInStep(leader.expectSyncs(0, 1), replica.expect("DBSIZE", 1).expectInfo("expired_keys", 1));
    }

    @Test
    void aKilledPrimaryStartsANewHistory() {
        Member leader = startWithDisk("--appendonly", "yes");
        Member replica = replicaOf(leader);
        leader.run("SET k v").killAndBoot();
        world.advance(1000);

        expectInStep(leader.expectSyncs(1, 0), replica.expect("GET k", "v"));
    }

    @Test
    void shutdownWaitsForAReplicaThatIsBehind() {
        Member replica = replicaOf(primary);
        Wire link = primary.linkToReplica();
        link.hold(true);
        primary.run("SET k v").client.send("SHUTDOWN");
        world.advance(3000);
        assertThat(primary.node.isRunning()).isTrue();

        link.hold(false);
        world.advance(20);
        assertThat(primary.node.isRunning()).isFalse();
        replica.expect("GET k", "v");
    }

    @Test
    void waitaofCountsOnlyReplicasWhoseLogIsSynced() {
        replicaOf(primary);
        loggingReplica();
        assertThat(primary.run("SET k v").client.send("WAITAOF 0 1 0").replies())
                .isEmpty();

        world.advance(1000);
        assertThat(primary.client.replies()).containsExactly(List.of(0L, 1L));
    }
}
